package org.oshmem.runtime.memory;

import static java.lang.foreign.ValueLayout.JAVA_SHORT_UNALIGNED;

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
        if (!isLoadable()) {
            return (short) readBits(index);
        }
        try {
            return Segments.offHeap(elements).getAtIndex(JAVA_SHORT_UNALIGNED, checked(index));
        } catch (IndexOutOfBoundsException _) {
            throw badIndex("get", index);
        }
    }

    @Override
    public void set(long index, short value) {
        if (!isLoadable()) {
            writeBits(index, value);
            return;
        }
        try {
            Segments.offHeap(elements).setAtIndex(JAVA_SHORT_UNALIGNED, checked(index), value);
        } catch (IndexOutOfBoundsException _) {
            throw badIndex("set", index);
        }
    }

    @Override
    public void fill(short value) {
        fillBits(value);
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
