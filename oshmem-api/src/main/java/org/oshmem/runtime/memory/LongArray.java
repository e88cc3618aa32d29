package org.oshmem.runtime.memory;

import static java.lang.foreign.ValueLayout.JAVA_LONG_UNALIGNED;

import org.oshmem.ElementType;
import org.oshmem.Span;
import org.oshmem.SymmetricLongs;
import org.oshmem.spi.Segments;

/** The one implementation of {@link SymmetricLongs}. */
public final class LongArray extends SymmetricArray<Long> implements SymmetricLongs {
    LongArray(Allocation allocation, long offset, long length) {
        super(ElementType.LONG, allocation, offset, length);
    }

    @Override
    public long get(long index) {
        return isLoadable(index) ? Segments.offHeap(elements).getAtIndex(JAVA_LONG_UNALIGNED, index) : readBits(index);
    }

    @Override
    public void set(long index, long value) {
        if (isLoadable(index)) {
            Segments.offHeap(elements).setAtIndex(JAVA_LONG_UNALIGNED, index, value);
        } else {
            writeBits(index, value);
        }
    }

    @Override
    public void fill(long value) {
        fillBits(value);
    }

    @Override
    public long[] toArray() {
        long[] copy = new long[arrayLength()];
        Span.of(copy).copyFrom(this);
        return copy;
    }

    @Override
    public LongArray slice(long index, long count) {
        return new LongArray(allocation, sliceOffset(index, count), count);
    }
}
