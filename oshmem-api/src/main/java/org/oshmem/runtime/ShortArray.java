package org.oshmem.runtime;

import static java.lang.foreign.ValueLayout.JAVA_SHORT_UNALIGNED;

import java.lang.foreign.MemorySegment;
import org.oshmem.ElementType;
import org.oshmem.Span;
import org.oshmem.SymmetricShorts;
import org.oshmem.spi.Segments;

/** The one implementation of {@link SymmetricShorts}. */
public final class ShortArray extends SymmetricArray<Short> implements SymmetricShorts {
    ShortArray(Allocation allocation, long offset, long length) {
        super(ElementType.SHORT, allocation, offset, length);
    }

    @Override
    public short get(long index) {
        checkElement("get", health, index);
        MemorySegment local = elements;
        return local != null ? Segments.offHeap(local).getAtIndex(JAVA_SHORT_UNALIGNED, index) : (short) getBits(index);
    }

    @Override
    public void set(long index, short value) {
        checkElement("set", health, index);
        MemorySegment local = elements;
        if (local != null) {
            Segments.offHeap(local).setAtIndex(JAVA_SHORT_UNALIGNED, index, value);
        } else {
            fillBits("set", index, 1, value);
        }
    }

    @Override
    public void fill(short value) {
        fillBits("fill", 0, length, value);
    }

    @Override
    public short[] toArray() {
        short[] copy = new short[arrayLength()];
        Span.of(copy).copyFrom(this);
        return copy;
    }

    @Override
    public ShortArray slice(long index, long count) {
        return new ShortArray(allocation, sliceOffset(index, count), count);
    }
}
