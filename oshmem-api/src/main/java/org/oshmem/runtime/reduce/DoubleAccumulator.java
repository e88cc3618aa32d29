package org.oshmem.runtime.reduce;

import static java.lang.foreign.ValueLayout.JAVA_DOUBLE_UNALIGNED;

import java.lang.foreign.MemorySegment;
import java.util.function.IntFunction;
import org.oshmem.jvm.OutOfLine;
import org.oshmem.spi.Segments;

/** Reductions in {@code double} arithmetic. */
class DoubleAccumulator extends ArrayAccumulator<double[]> {
    /** Below this many elements, copying them and adding the copies is faster than {@link #trySum}. */
    private static final int MIN_DIRECT_COUNT = 512;

    final NaNs nans = new NaNs();

    /** Whether the running value is a sum that was seen to have no NaN, which spares its store the search. */
    private boolean isFreeOfNaNs;

    DoubleAccumulator(Accumulators.Kind kind, int nPes) {
        this(kind, nPes, double[]::new);
    }

    DoubleAccumulator(Accumulators.Kind kind, int nPes, IntFunction<double[]> newArray) {
        super(kind, nPes, newArray);
    }

    @Override
    public int partialBytes() {
        return Double.BYTES;
    }

    @Override
    @OutOfLine
    void read(MemorySegment source, long offset, double[] into) {
        isFreeOfNaNs = false;
        MemorySegment.copy(source, JAVA_DOUBLE_UNALIGNED, offset, into, 0, count);
    }

    @Override
    @OutOfLine
    void write(double[] from, MemorySegment dest, long offset) {
        MemorySegment.copy(from, 0, dest, JAVA_DOUBLE_UNALIGNED, offset, count);
    }

    @Override
    void writeElements(double[] from, MemorySegment dest, long offset) {
        if (!isFreeOfNaNs) {
            nans.makeCanonical(from, count);
        }
        write(from, dest, offset);
    }

    @Override
    boolean trySum(MemorySegment left, MemorySegment right, long offset, double[] into, int n) {
        if (n < MIN_DIRECT_COUNT || n % 2 != 0) {
            return false;
        }
        MemorySegment a = Segments.offHeap(left);
        MemorySegment b = Segments.offHeap(right);
        // The total is NaN if any sum is. It grows by pairs, or its chain of additions would set the loop's pace.
        double total = 0;
        for (int i = 0; i < n; i += 2) {
            long at = offset + (long) i * Double.BYTES;
            double even = a.get(JAVA_DOUBLE_UNALIGNED, at) + b.get(JAVA_DOUBLE_UNALIGNED, at);
            double odd =
                    a.get(JAVA_DOUBLE_UNALIGNED, at + Double.BYTES) + b.get(JAVA_DOUBLE_UNALIGNED, at + Double.BYTES);
            into[i] = even;
            into[i + 1] = odd;
            total += even + odd;
        }
        isFreeOfNaNs = !Double.isNaN(total);
        return true;
    }

    @Override
    void divide(double[] into) {
        for (int i = 0; i < count; i++) {
            into[i] = value[i] / nPes;
        }
    }

    @Override
    public void merge() {
        isFreeOfNaNs = false;
        // Sums of one element bypass the loop. Otherwise the JIT's profile would show it as too short to vectorise.
        if (count == 1 && kind == Accumulators.Kind.SUM) {
            value[0] += operand[0];
        } else {
            merge(value, operand, count);
        }
    }

    @OutOfLine
    private void merge(double[] a, double[] b, int n) {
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
            case COMPLEX_PROD -> {
                for (int i = 0; i < n; i += 2) {
                    double real = a[i] * b[i] - a[i + 1] * b[i + 1];
                    a[i + 1] = a[i] * b[i + 1] + a[i + 1] * b[i];
                    a[i] = real;
                }
            }
            default -> throw new AssertionError(kind);
        }
    }
}
