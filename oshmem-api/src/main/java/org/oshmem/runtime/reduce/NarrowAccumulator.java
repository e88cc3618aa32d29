package org.oshmem.runtime.reduce;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_SHORT_UNALIGNED;

import java.lang.foreign.MemorySegment;

/**
 * Reductions of bytes and shorts, computed as ints. Extending the sign does not change the low bits of a sum, a product
 * or a bitwise result, and it preserves both the signed and the unsigned order.
 */
final class NarrowAccumulator extends IntAccumulator {
    private final boolean isShort;
    private final short[] shorts = new short[BLOCK];
    private final byte[] bytes = new byte[BLOCK];

    NarrowAccumulator(Accumulators.Kind kind, int nPes, boolean isShort) {
        super(kind, nPes);
        this.isShort = isShort;
    }

    @Override
    boolean trySum(MemorySegment left, MemorySegment right, long offset, int[] into, int n) {
        return false;
    }

    @Override
    void readElements(MemorySegment source, long offset, int[] into) {
        int n = count;
        if (isShort) {
            MemorySegment.copy(source, JAVA_SHORT_UNALIGNED, offset, shorts, 0, n);
            for (int i = 0; i < n; i++) {
                into[i] = shorts[i];
            }
        } else {
            MemorySegment.copy(source, JAVA_BYTE, offset, bytes, 0, n);
            for (int i = 0; i < n; i++) {
                into[i] = bytes[i];
            }
        }
    }

    @Override
    void writeElements(int[] from, MemorySegment dest, long offset) {
        int n = count;
        if (isShort) {
            for (int i = 0; i < n; i++) {
                shorts[i] = (short) from[i];
            }
            MemorySegment.copy(shorts, 0, dest, JAVA_SHORT_UNALIGNED, offset, n);
        } else {
            for (int i = 0; i < n; i++) {
                bytes[i] = (byte) from[i];
            }
            MemorySegment.copy(bytes, 0, dest, JAVA_BYTE, offset, n);
        }
    }
}
