package org.oshmem.runtime;

import static java.lang.foreign.ValueLayout.JAVA_FLOAT_UNALIGNED;

import java.lang.foreign.MemorySegment;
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
        checkElement("get", health, index);
        MemorySegment local = elements;
        return local != null
                ? Segments.offHeap(local).getAtIndex(JAVA_FLOAT_UNALIGNED, index)
                : Float.intBitsToFloat((int) getBits(index));
    }

    @Override
    public void set(long index, float value) {
        checkElement("set", health, index);
        MemorySegment local = elements;
        if (local != null) {
            Segments.offHeap(local).setAtIndex(JAVA_FLOAT_UNALIGNED, index, value);
        } else {
            fillBits("set", index, 1, Float.floatToRawIntBits(value));
        }
    }

    @Override
    public void fill(float value) {
        fillBits("fill", 0, length, Float.floatToRawIntBits(value));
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
