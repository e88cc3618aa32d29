package org.oshmem.runtime.reduce;

import static java.lang.foreign.ValueLayout.JAVA_FLOAT_UNALIGNED;

import java.lang.foreign.MemorySegment;
import java.util.function.IntFunction;
import org.oshmem.jvm.OutOfLine;

/** Reductions in {@code float} arithmetic. */
class FloatAccumulator extends ArrayAccumulator<float[]> {
    final NaNs nans = new NaNs();

    FloatAccumulator(Accumulators.Kind kind, int nPes) {
        this(kind, nPes, float[]::new);
    }

    FloatAccumulator(Accumulators.Kind kind, int nPes, IntFunction<float[]> newArray) {
        super(kind, nPes, newArray);
    }

    @Override
    public int partialBytes() {
        return Float.BYTES;
    }

    @Override
    @OutOfLine
    void read(MemorySegment source, long offset, float[] into) {
        MemorySegment.copy(source, JAVA_FLOAT_UNALIGNED, offset, into, 0, count);
    }

    @Override
    @OutOfLine
    void write(float[] from, MemorySegment dest, long offset) {
        MemorySegment.copy(from, 0, dest, JAVA_FLOAT_UNALIGNED, offset, count);
    }

    @Override
    void writeElements(float[] from, MemorySegment dest, long offset) {
        nans.makeCanonical(from, count);
        write(from, dest, offset);
    }

    @Override
    void divide(float[] into) {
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
    private void merge(float[] a, float[] b, int n) {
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
                    float real = a[i] * b[i] - a[i + 1] * b[i + 1];
                    a[i + 1] = a[i] * b[i + 1] + a[i + 1] * b[i];
                    a[i] = real;
                }
            }
            default -> throw new AssertionError(kind);
        }
    }
}
