package org.oshmem.runtime.reduce;

import static java.lang.foreign.ValueLayout.JAVA_LONG_UNALIGNED;

import java.lang.foreign.MemorySegment;
import java.util.function.IntFunction;
import org.oshmem.jvm.OutOfLine;
import org.oshmem.spi.Segments;

/** Reductions in {@code long} arithmetic. */
class LongAccumulator extends ArrayAccumulator<long[]> {
    LongAccumulator(Accumulators.Kind kind, int nPes) {
        this(kind, nPes, long[]::new);
    }

    LongAccumulator(Accumulators.Kind kind, int nPes, IntFunction<long[]> newArray) {
        super(kind, nPes, newArray);
    }

    @Override
    public int partialBytes() {
        return Long.BYTES;
    }

    @Override
    @OutOfLine
    void read(MemorySegment source, long offset, long[] into) {
        MemorySegment.copy(source, JAVA_LONG_UNALIGNED, offset, into, 0, count);
    }

    @Override
    @OutOfLine
    void write(long[] from, MemorySegment dest, long offset) {
        MemorySegment.copy(from, 0, dest, JAVA_LONG_UNALIGNED, offset, count);
    }

    @Override
    boolean trySum(MemorySegment left, MemorySegment right, long offset, long[] into, int n) {
        MemorySegment a = Segments.offHeap(left);
        MemorySegment b = Segments.offHeap(right);
        for (int i = 0; i < n; i++) {
            long at = offset + (long) i * Long.BYTES;
            into[i] = a.get(JAVA_LONG_UNALIGNED, at) + b.get(JAVA_LONG_UNALIGNED, at);
        }
        return true;
    }

    @Override
    void divide(long[] into) {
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
    private void merge(long[] a, long[] b, int n) {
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
                    a[i] = Math.min(a[i] + Long.MIN_VALUE, b[i] + Long.MIN_VALUE) - Long.MIN_VALUE;
                }
            }
            case MAX_UNSIGNED -> {
                for (int i = 0; i < n; i++) {
                    a[i] = Math.max(a[i] + Long.MIN_VALUE, b[i] + Long.MIN_VALUE) - Long.MIN_VALUE;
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
