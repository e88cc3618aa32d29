package org.oshmem.runtime.memory;

import static java.lang.foreign.ValueLayout.JAVA_FLOAT_UNALIGNED;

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
        return isLoadable(index)
                ? Segments.offHeap(elements).getAtIndex(JAVA_FLOAT_UNALIGNED, index)
                : Float.intBitsToFloat((int) readBits(index));
    }

    @Override
    public void set(long index, float value) {
        if (isLoadable(index)) {
            Segments.offHeap(elements).setAtIndex(JAVA_FLOAT_UNALIGNED, index, value);
        } else {
            writeBits(index, Float.floatToRawIntBits(value));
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
