package org.oshmem.runtime.memory;

import static java.lang.foreign.ValueLayout.JAVA_INT_UNALIGNED;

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
        if (!isLoadable()) {
            return (int) readBits(index);
        }
        try {
            return Segments.offHeap(elements).getAtIndex(JAVA_INT_UNALIGNED, checked(index));
        } catch (IndexOutOfBoundsException _) {
            throw badIndex("get", index);
        }
    }

    @Override
    public void set(long index, int value) {
        if (!isLoadable()) {
            writeBits(index, value);
            return;
        }
        try {
            Segments.offHeap(elements).setAtIndex(JAVA_INT_UNALIGNED, checked(index), value);
        } catch (IndexOutOfBoundsException _) {
            throw badIndex("set", index);
        }
    }

    @Override
    public void fill(int value) {
        fillBits(value);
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
