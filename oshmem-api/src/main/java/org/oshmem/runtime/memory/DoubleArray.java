package org.oshmem.runtime.memory;

import static java.lang.foreign.ValueLayout.JAVA_DOUBLE_UNALIGNED;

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
        return isLoadable(index)
                ? Segments.offHeap(elements).getAtIndex(JAVA_DOUBLE_UNALIGNED, index)
                : Double.longBitsToDouble(readBits(index));
    }

    @Override
    public void set(long index, double value) {
        if (isLoadable(index)) {
            Segments.offHeap(elements).setAtIndex(JAVA_DOUBLE_UNALIGNED, index, value);
        } else {
            writeBits(index, Double.doubleToRawLongBits(value));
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
