package org.oshmem.tools.bench;

import java.util.stream.DoubleStream;
import java.util.stream.IntStream;

/** The lower quartile, median and upper quartile of some measurements. */
record Spread(double low, double median, double high) {
    static Spread of(double[] values) {
        double[] sorted = DoubleStream.of(values).sorted().toArray();
        int last = sorted.length - 1;
        return new Spread(sorted[last / 4], sorted[sorted.length / 2], sorted[last - last / 4]);
    }

    /** The spread of the ratios within each round, so that noise which slows both sides cancels out. */
    static Spread ofRatios(double[] above, double[] below) {
        return of(IntStream.range(0, above.length)
                .mapToDouble(round -> above[round] / below[round])
                .toArray());
    }
}
