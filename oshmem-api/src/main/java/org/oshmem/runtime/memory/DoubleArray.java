package org.oshmem.runtime.memory;

import static java.lang.foreign.ValueLayout.JAVA_LONG_UNALIGNED;

import org.oshmem.ElementType;
import org.oshmem.Span;
import org.oshmem.SymmetricDoubles;
import org.oshmem.spi.Segments;

/** The one implementation of {@link SymmetricDoubles}. */
public final class DoubleArray extends SymmetricArray<Double> implements SymmetricDoubles {
    DoubleArray(Allocation allocation, long offset, long length) {
        super(ElementType.DOUBLE, allocation, offset, length);
    }

    @Override
    public double get(long index) {
        if (!isLoadable()) {
            return Double.longBitsToDouble(readBits(index));
        }
        try {
            return Double.longBitsToDouble(Segments.offHeap(elements).getAtIndex(JAVA_LONG_UNALIGNED, checked(index)));
        } catch (IndexOutOfBoundsException _) {
            throw badIndex("get", index);
        }
    }

    @Override
    public void set(long index, double value) {
        if (!isLoadable()) {
            writeBits(index, Double.doubleToRawLongBits(value));
            return;
        }
        try {
            Segments.offHeap(elements)
                    .setAtIndex(JAVA_LONG_UNALIGNED, checked(index), Double.doubleToRawLongBits(value));
        } catch (IndexOutOfBoundsException _) {
            throw badIndex("set", index);
        }
    }

    @Override
    public void fill(double value) {
        fillBits(Double.doubleToRawLongBits(value));
    }

    @Override
    public double[] toArray() {
        double[] copy = new double[arrayLength()];
        Span.of(copy).copyFrom(this);
        return copy;
    }

    @Override
    public DoubleArray slice(long index, long count) {
        return new DoubleArray(allocation, sliceOffset(index, count), count);
    }
}
