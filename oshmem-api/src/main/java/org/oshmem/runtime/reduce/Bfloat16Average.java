package org.oshmem.runtime.reduce;

import java.lang.foreign.MemorySegment;

/**
 * The average of bfloat16 numbers. They have the range of a float but 16 bits fewer, so even the smallest can be scaled
 * down by 2^16 with no loss. That leaves room for the sum of 2^16 members in one float.
 */
final class Bfloat16Average extends HalfAccumulator {
    private static final float SCALE = 0x1p-16f;

    Bfloat16Average(int nPes) {
        super(Accumulators.Kind.AVG, nPes, true);
    }

    @Override
    void readElements(MemorySegment source, long offset, float[] into) {
        int n = count;
        super.readElements(source, offset, into);
        for (int i = 0; i < n; i++) {
            into[i] *= SCALE;
        }
    }

    @Override
    void divide(float[] into) {
        float divisor = nPes * SCALE;
        for (int i = 0; i < count; i++) {
            into[i] = value[i] / divisor;
        }
    }
}
