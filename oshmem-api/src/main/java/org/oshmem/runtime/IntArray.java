package org.oshmem.runtime;

import static java.lang.foreign.ValueLayout.JAVA_INT_UNALIGNED;

import java.lang.foreign.MemorySegment;
import org.oshmem.ElementType;
import org.oshmem.Span;
import org.oshmem.SymmetricInts;
import org.oshmem.spi.Segments;

/** The one implementation of {@link SymmetricInts}. */
public final class IntArray extends SymmetricArray<Integer> implements SymmetricInts {
    IntArray(Allocation allocation, long offset, long length) {
        super(ElementType.INT, allocation, offset, length);
    }

    @Override
    public int get(long index) {
        checkElement("get", health, index);
        MemorySegment local = elements;
        return local != null ? Segments.offHeap(local).getAtIndex(JAVA_INT_UNALIGNED, index) : (int) getBits(index);
    }

    @Override
    public void set(long index, int value) {
        checkElement("set", health, index);
        MemorySegment local = elements;
        if (local != null) {
            Segments.offHeap(local).setAtIndex(JAVA_INT_UNALIGNED, index, value);
        } else {
            fillBits("set", index, 1, value);
        }
    }

    @Override
    public void fill(int value) {
        fillBits("fill", 0, length, value);
    }

    @Override
    public int[] toArray() {
        int[] copy = new int[arrayLength()];
        Span.of(copy).copyFrom(this);
        return copy;
    }

    @Override
    public IntArray slice(long index, long count) {
        return new IntArray(allocation, sliceOffset(index, count), count);
    }
}
