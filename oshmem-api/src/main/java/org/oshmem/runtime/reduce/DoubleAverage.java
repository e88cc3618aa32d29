package org.oshmem.runtime.reduce;

import static java.lang.foreign.ValueLayout.JAVA_DOUBLE_UNALIGNED;

import java.lang.foreign.MemorySegment;

/**
 * The average of doubles. Beside the plain sum it keeps a sum of scaled-down values, which cannot overflow. Scaling
 * rounds tiny values away, so that sum is used only where the plain one is not finite.
 *
 * <p>The arrays hold the scaled sums from index {@link #BLOCK} on, so that the loops vectorise. In a partial result the
 * two sums of an element lie together, because an algorithm may split it between any elements.
 */
final class DoubleAverage extends DoubleAccumulator {
    private static final double SCALE = 0x1p-32;

    private final double[] pairs = new double[2 * BLOCK];

    DoubleAverage(int nPes) {
        super(Accumulators.Kind.AVG, nPes, length -> new double[2 * length]);
    }

    @Override
    void readElements(MemorySegment source, long offset, double[] into) {
        int n = count;
        read(source, offset, into);
        for (int i = 0; i < n; i++) {
            into[BLOCK + i] = into[i] * SCALE;
        }
    }

    @Override
    public int partialBytes() {
        return 2 * Double.BYTES;
    }

    @Override
    void readPartial(MemorySegment source, long offset, double[] into) {
        int n = count;
        MemorySegment.copy(source, JAVA_DOUBLE_UNALIGNED, offset, pairs, 0, 2 * n);
        for (int i = 0; i < n; i++) {
            into[i] = pairs[2 * i];
            into[BLOCK + i] = pairs[2 * i + 1];
        }
    }

    @Override
    void writePartial(double[] from, MemorySegment dest, long offset) {
        int n = count;
        for (int i = 0; i < n; i++) {
            pairs[2 * i] = from[i];
            pairs[2 * i + 1] = from[BLOCK + i];
        }
        MemorySegment.copy(pairs, 0, dest, JAVA_DOUBLE_UNALIGNED, offset, 2 * n);
    }

    @Override
    public void merge() {
        super.merge();
        double[] a = value;
        double[] b = operand;
        for (int i = BLOCK, end = BLOCK + count; i < end; i++) {
            a[i] += b[i];
        }
    }

    @Override
    void divide(double[] into) {
        super.divide(into);
        if (!Double.isFinite(nans.total(into, count))) {
            for (int i = 0; i < count; i++) {
                if (!Double.isFinite(into[i])) {
                    into[i] = value[BLOCK + i] / (nPes * SCALE);
                }
            }
        }
    }
}
