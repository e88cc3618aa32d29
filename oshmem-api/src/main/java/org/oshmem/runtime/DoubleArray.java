package org.oshmem.runtime;

import static java.lang.foreign.ValueLayout.JAVA_DOUBLE_UNALIGNED;

import java.lang.foreign.MemorySegment;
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
        checkElement("get", health, index);
        MemorySegment local = elements;
        return local != null
                ? Segments.offHeap(local).getAtIndex(JAVA_DOUBLE_UNALIGNED, index)
                : Double.longBitsToDouble(getBits(index));
    }

    @Override
    public void set(long index, double value) {
        checkElement("set", health, index);
        MemorySegment local = elements;
        if (local != null) {
            Segments.offHeap(local).setAtIndex(JAVA_DOUBLE_UNALIGNED, index, value);
        } else {
            fillBits("set", index, 1, Double.doubleToRawLongBits(value));
        }
    }

    @Override
    public void fill(double value) {
        fillBits("fill", 0, length, Double.doubleToRawLongBits(value));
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
