package org.oshmem.runtime.memory;

import static java.lang.foreign.ValueLayout.JAVA_INT_UNALIGNED;

import org.oshmem.ElementType;
import org.oshmem.Span;
import org.oshmem.SymmetricFloats;
import org.oshmem.spi.Segments;

/** The one implementation of {@link SymmetricFloats}. */
public final class FloatArray extends SymmetricArray<Float> implements SymmetricFloats {
    FloatArray(Allocation allocation, long offset, long length) {
        super(ElementType.FLOAT, allocation, offset, length);
    }

    @Override
    public float get(long index) {
        if (!isLoadable()) {
            return Float.intBitsToFloat((int) readBits(index));
        }
        try {
            return Float.intBitsToFloat(Segments.offHeap(elements).getAtIndex(JAVA_INT_UNALIGNED, checked(index)));
        } catch (IndexOutOfBoundsException _) {
            throw badIndex("get", index);
        }
    }

    @Override
    public void set(long index, float value) {
        if (!isLoadable()) {
            writeBits(index, Float.floatToRawIntBits(value));
            return;
        }
        try {
            Segments.offHeap(elements).setAtIndex(JAVA_INT_UNALIGNED, checked(index), Float.floatToRawIntBits(value));
        } catch (IndexOutOfBoundsException _) {
            throw badIndex("set", index);
        }
    }

    @Override
    public void fill(float value) {
        fillBits(Float.floatToRawIntBits(value));
    }

    @Override
    public float[] toArray() {
        float[] copy = new float[arrayLength()];
        Span.of(copy).copyFrom(this);
        return copy;
    }

    @Override
    public FloatArray slice(long index, long count) {
        return new FloatArray(allocation, sliceOffset(index, count), count);
    }
}
