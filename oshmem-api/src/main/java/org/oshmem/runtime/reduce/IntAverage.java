package org.oshmem.runtime.reduce;

import java.lang.foreign.MemorySegment;

/** The exact average of ints, which are summed as longs. */
final class IntAverage extends LongAccumulator {
    private final IntAccumulator elements;

    /** @param elements reads and writes the user's elements, which may be narrower than ints */
    IntAverage(int nPes, IntAccumulator elements) {
        super(Accumulators.Kind.AVG, nPes);
        this.elements = elements;
    }

    @Override
    void readElements(MemorySegment source, long offset, long[] into) {
        int n = count;
        int[] ints = elements.value;
        elements.start(source, offset, n);
        for (int i = 0; i < n; i++) {
            into[i] = ints[i];
        }
    }

    @Override
    void writeElements(long[] from, MemorySegment dest, long offset) {
        int n = count;
        int[] ints = elements.value;
        for (int i = 0; i < n; i++) {
            ints[i] = (int) from[i];
        }
        elements.count = n;
        elements.writeElements(ints, dest, offset);
    }
}
