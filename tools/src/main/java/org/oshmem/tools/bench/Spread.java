package org.oshmem.tools.bench;

import java.util.stream.DoubleStream;
import java.util.stream.IntStream;

/** The middle of some measurements, and the quartiles around it. */
record Spread(double low, double median, double high) {
    static Spread of(double[] values) {
        double[] sorted = DoubleStream.of(values).sorted().toArray();
        int last = sorted.length - 1;
        return new Spread(sorted[last / 4], sorted[sorted.length / 2], sorted[last - last / 4]);
    }

    /** Round by round, so that what slows both alike cancels out. */
    static Spread ofRatios(double[] above, double[] below) {
        return of(IntStream.range(0, above.length)
                .mapToDouble(round -> above[round] / below[round])
                .toArray());
    }
}
