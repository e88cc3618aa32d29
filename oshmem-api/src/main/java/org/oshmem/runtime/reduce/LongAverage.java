package org.oshmem.runtime.reduce;

import static java.lang.foreign.ValueLayout.JAVA_LONG_UNALIGNED;

import java.lang.foreign.MemorySegment;

/**
 * The exact average of longs. Beside the plain sum, which may wrap around, it keeps the sum of the values' upper 32
 * bits, which cannot. The two together give the true sum. They are laid out as in {@link DoubleAverage}.
 */
final class LongAverage extends LongAccumulator {
    private final long[] pairs = new long[2 * BLOCK];

    LongAverage(int nPes) {
        super(Accumulators.Kind.AVG, nPes, length -> new long[2 * length]);
    }

    @Override
    void readElements(MemorySegment source, long offset, long[] into) {
        int n = count;
        read(source, offset, into);
        for (int i = 0; i < n; i++) {
            into[BLOCK + i] = into[i] >> 32;
        }
    }

    @Override
    public int partialBytes() {
        return 2 * Long.BYTES;
    }

    @Override
    void readPartial(MemorySegment source, long offset, long[] into) {
        int n = count;
        MemorySegment.copy(source, JAVA_LONG_UNALIGNED, offset, pairs, 0, 2 * n);
        for (int i = 0; i < n; i++) {
            into[i] = pairs[2 * i];
            into[BLOCK + i] = pairs[2 * i + 1];
        }
    }

    @Override
    void writePartial(long[] from, MemorySegment dest, long offset) {
        int n = count;
        for (int i = 0; i < n; i++) {
            pairs[2 * i] = from[i];
            pairs[2 * i + 1] = from[BLOCK + i];
        }
        MemorySegment.copy(pairs, 0, dest, JAVA_LONG_UNALIGNED, offset, 2 * n);
    }

    @Override
    public void merge() {
        super.merge();
        long[] a = value;
        long[] b = operand;
        for (int i = BLOCK, end = BLOCK + count; i < end; i++) {
            a[i] += b[i];
        }
    }

    @Override
    void divide(long[] into) {
        for (int i = 0; i < count; i++) {
            long upperSum = value[BLOCK + i];
            // The lower halves add less than nPes to the upper half of the true sum.
            boolean fits = upperSum >= Integer.MIN_VALUE && upperSum + nPes <= Integer.MAX_VALUE;
            into[i] = fits ? value[i] / nPes : divideWide(value[i], upperSum);
        }
    }

    /** Long division in two digits of 32 bits. What the first leaves is below 2^64, so wrapping does not change it. */
    private long divideWide(long wrappedSum, long upperSum) {
        long upper = Math.floorDiv(upperSum, nPes) << 32;
        long rest = wrappedSum - upper * nPes;
        long lower = Long.divideUnsigned(rest, nPes);
        long floor = upper + lower;
        return floor < 0 && lower * nPes != rest ? floor + 1 : floor; // rounds towards zero
    }
}
