package org.oshmem.runtime;

import static java.lang.foreign.ValueLayout.JAVA_LONG_UNALIGNED;

import java.lang.foreign.MemorySegment;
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
        checkElement("get", health, index);
        MemorySegment local = elements;
        return local != null ? Segments.offHeap(local).getAtIndex(JAVA_LONG_UNALIGNED, index) : getBits(index);
    }

    @Override
    public void set(long index, long value) {
        checkElement("set", health, index);
        MemorySegment local = elements;
        if (local != null) {
            Segments.offHeap(local).setAtIndex(JAVA_LONG_UNALIGNED, index, value);
        } else {
            fillBits("set", index, 1, value);
        }
    }

    @Override
    public void fill(long value) {
        fillBits("fill", 0, length, value);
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
