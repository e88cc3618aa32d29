package org.oshmem.runtime.reduce;

import static java.lang.foreign.ValueLayout.JAVA_SHORT_UNALIGNED;

import java.lang.foreign.MemorySegment;

/** fp16 and bf16, held in shorts and reduced as floats. */
final class HalfAccumulator extends FloatAccumulator {
    private final boolean isBrain;
    private final short[] halves = new short[BLOCK];

    HalfAccumulator(Accumulators.Kind kind, int nPes, boolean isBrain) {
        super(kind, nPes);
        this.isBrain = isBrain;
    }

    @Override
    boolean isExact() {
        return false;
    }

    @Override
    void readElements(MemorySegment source, long offset, float[] into) {
        int n = count;
        MemorySegment.copy(source, JAVA_SHORT_UNALIGNED, offset, halves, 0, n);
        if (isBrain) {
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
        if (isBrain) {
            for (int i = 0; i < n; i++) {
                int bits = Float.floatToIntBits(from[i]); // one NaN, which the rounding leaves a NaN
                halves[i] = (short) ((bits + 0x7FFF + (bits >> 16 & 1)) >> 16); // to nearest, ties to even
            }
        } else {
            for (int i = 0; i < n; i++) {
                halves[i] = Float.floatToFloat16(from[i]);
            }
        }
        MemorySegment.copy(halves, 0, dest, JAVA_SHORT_UNALIGNED, offset, n);
    }
}
