package org.oshmem.runtime.reduce;

import static java.lang.foreign.ValueLayout.JAVA_SHORT_UNALIGNED;

import java.lang.foreign.MemorySegment;

/**
 * Reductions of 16-bit floating-point numbers (fp16 or bfloat16) that are stored in shorts. They are computed as
 * floats.
 */
class HalfAccumulator extends FloatAccumulator {
    private final boolean isBfloat16;
    private final short[] halves = new short[BLOCK];

    HalfAccumulator(Accumulators.Kind kind, int nPes, boolean isBfloat16) {
        super(kind, nPes);
        this.isBfloat16 = isBfloat16;
    }

    @Override
    void readElements(MemorySegment source, long offset, float[] into) {
        int n = count;
        MemorySegment.copy(source, JAVA_SHORT_UNALIGNED, offset, halves, 0, n);
        if (isBfloat16) {
            for (int i = 0; i < n; i++) {
                into[i] = Float.intBitsToFloat(halves[i] << 16);
            }
        } else {
            for (int i = 0; i < n; i++) {
                into[i] = Float.float16ToFloat(halves[i]);
            }
        }
    }

    @Override
    void writeElements(float[] from, MemorySegment dest, long offset) {
        int n = count;
        nans.makeCanonical(from, n); // unlike some others, that one is still a NaN after rounding
        if (isBfloat16) {
            for (int i = 0; i < n; i++) {
                int bits = Float.floatToRawIntBits(from[i]);
                // Keep the upper 16 bits, rounding to nearest with ties to even.
                halves[i] = (short) ((bits + 0x7FFF + (bits >> 16 & 1)) >> 16);
            }
        } else {
            for (int i = 0; i < n; i++) {
                halves[i] = Float.floatToFloat16(from[i]);
            }
        }
        MemorySegment.copy(halves, 0, dest, JAVA_SHORT_UNALIGNED, offset, n);
    }
}
