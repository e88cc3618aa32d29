package org.oshmem.runtime.reduce;

import static java.lang.foreign.ValueLayout.JAVA_INT_UNALIGNED;

import java.lang.foreign.MemorySegment;
import org.oshmem.jvm.OutOfLine;
import org.oshmem.spi.Segments;

/** Reductions in {@code int} arithmetic. */
class IntAccumulator extends ArrayAccumulator<int[]> {
    IntAccumulator(Accumulators.Kind kind, int nPes) {
        super(kind, nPes, int[]::new);
    }

    @Override
    public int partialBytes() {
        return Integer.BYTES;
    }

    @Override
    @OutOfLine
    void read(MemorySegment source, long offset, int[] into) {
        MemorySegment.copy(source, JAVA_INT_UNALIGNED, offset, into, 0, count);
    }

    @Override
    @OutOfLine
    void write(int[] from, MemorySegment dest, long offset) {
        MemorySegment.copy(from, 0, dest, JAVA_INT_UNALIGNED, offset, count);
    }

    @Override
    boolean trySum(MemorySegment left, MemorySegment right, long offset, int[] into, int n) {
        MemorySegment a = Segments.offHeap(left);
        MemorySegment b = Segments.offHeap(right);
        for (int i = 0; i < n; i++) {
            long at = offset + (long) i * Integer.BYTES;
            into[i] = a.get(JAVA_INT_UNALIGNED, at) + b.get(JAVA_INT_UNALIGNED, at);
        }
        return true;
    }

    @Override
    void divide(int[] into) {
        for (int i = 0; i < count; i++) {
            into[i] = value[i] / nPes;
        }
    }

    @Override
    public void merge() {
        // Sums of one element bypass the loop. Otherwise the JIT's profile would show it as too short to vectorise.
        if (count == 1 && kind == Accumulators.Kind.SUM) {
            value[0] += operand[0];
        } else {
            merge(value, operand, count);
        }
    }

    @OutOfLine
    private void merge(int[] a, int[] b, int n) {
        switch (kind) {
            case SUM, AVG -> {
                for (int i = 0; i < n; i++) {
                    a[i] += b[i];
                }
            }
            case PROD -> {
                for (int i = 0; i < n; i++) {
                    a[i] *= b[i];
                }
            }
            case MIN -> {
                for (int i = 0; i < n; i++) {
                    a[i] = Math.min(a[i], b[i]);
                }
            }
            case MAX -> {
                for (int i = 0; i < n; i++) {
                    a[i] = Math.max(a[i], b[i]);
                }
            }
            case MIN_UNSIGNED -> {
                for (int i = 0; i < n; i++) {
                    a[i] = Math.min(a[i] + Integer.MIN_VALUE, b[i] + Integer.MIN_VALUE) - Integer.MIN_VALUE;
                }
            }
            case MAX_UNSIGNED -> {
                for (int i = 0; i < n; i++) {
                    a[i] = Math.max(a[i] + Integer.MIN_VALUE, b[i] + Integer.MIN_VALUE) - Integer.MIN_VALUE;
                }
            }
            case AND -> {
                for (int i = 0; i < n; i++) {
                    a[i] &= b[i];
                }
            }
            case OR -> {
                for (int i = 0; i < n; i++) {
                    a[i] |= b[i];
                }
            }
            case XOR -> {
                for (int i = 0; i < n; i++) {
                    a[i] ^= b[i];
                }
            }
            default -> throw new AssertionError(kind);
        }
    }
}
