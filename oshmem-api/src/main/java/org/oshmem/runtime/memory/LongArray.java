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
        if (!isLoadable()) {
            return readBits(index);
        }
        try {
            return Segments.offHeap(elements).getAtIndex(JAVA_LONG_UNALIGNED, checked(index));
        } catch (IndexOutOfBoundsException _) {
            throw badIndex("get", index);
        }
    }

    @Override
    public void set(long index, long value) {
        if (!isLoadable()) {
            writeBits(index, value);
            return;
        }
        try {
            Segments.offHeap(elements).setAtIndex(JAVA_LONG_UNALIGNED, checked(index), value);
        } catch (IndexOutOfBoundsException _) {
            throw badIndex("set", index);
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
