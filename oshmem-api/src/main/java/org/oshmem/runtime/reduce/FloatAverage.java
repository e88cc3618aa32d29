package org.oshmem.runtime.reduce;

import static java.lang.foreign.ValueLayout.JAVA_FLOAT_UNALIGNED;

import java.lang.foreign.MemorySegment;

/** The average of floats, with a plain and a scaled sum as in {@link DoubleAverage}. */
final class FloatAverage extends FloatAccumulator {
    private static final float SCALE = 0x1p-32f;

    private final FloatAccumulator elements;
    private final float[] pairs = new float[2 * BLOCK];

    /** @param elements reads and writes the user's elements, which may be narrower than floats */
    FloatAverage(int nPes, FloatAccumulator elements) {
        super(Accumulators.Kind.AVG, nPes, length -> new float[2 * length]);
        this.elements = elements;
    }

    @Override
    void readElements(MemorySegment source, long offset, float[] into) {
        int n = count;
        elements.count = n;
        elements.readElements(source, offset, into);
        for (int i = 0; i < n; i++) {
            into[BLOCK + i] = into[i] * SCALE;
        }
    }

    @Override
    void writeElements(float[] from, MemorySegment dest, long offset) {
        elements.count = count;
        elements.writeElements(from, dest, offset);
    }

    @Override
    public int partialBytes() {
        return 2 * Float.BYTES;
    }

    @Override
    void readPartial(MemorySegment source, long offset, float[] into) {
        int n = count;
        MemorySegment.copy(source, JAVA_FLOAT_UNALIGNED, offset, pairs, 0, 2 * n);
        for (int i = 0; i < n; i++) {
            into[i] = pairs[2 * i];
            into[BLOCK + i] = pairs[2 * i + 1];
        }
    }

    @Override
    void writePartial(float[] from, MemorySegment dest, long offset) {
        int n = count;
        for (int i = 0; i < n; i++) {
            pairs[2 * i] = from[i];
            pairs[2 * i + 1] = from[BLOCK + i];
        }
        MemorySegment.copy(pairs, 0, dest, JAVA_FLOAT_UNALIGNED, offset, 2 * n);
    }

    @Override
    public void merge() {
        super.merge();
        float[] a = value;
        float[] b = operand;
        for (int i = BLOCK, end = BLOCK + count; i < end; i++) {
            a[i] += b[i];
        }
    }

    @Override
    void divide(float[] into) {
        super.divide(into);
        if (!Float.isFinite(nans.total(into, count))) {
            for (int i = 0; i < count; i++) {
                if (!Float.isFinite(into[i])) {
                    into[i] = value[BLOCK + i] / (nPes * SCALE);
                }
            }
        }
    }
}
