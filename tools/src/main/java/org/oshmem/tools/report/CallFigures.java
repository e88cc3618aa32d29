package org.oshmem.tools.report;

/** Sums over some calls. A call is <em>split</em> if its time is known as waiting and as its algorithm's own. */
final class CallFigures {
    private static final int SPLIT_CALLS = 0;
    private static final int OTHER_CALLS = 1;
    private static final int WAITED = 2;
    private static final int OWN = 3;
    private static final int OTHER_TIME = 4;

    private final double[] sums = new double[OTHER_TIME + 1];

    double minBytes = Double.POSITIVE_INFINITY;
    double maxBytes;

    /** Counts a call {@code times} times. Times are microseconds, and {@code waited} is NaN unless it is split. */
    void add(double times, double bytes, double duration, double waited) {
        if (Double.isNaN(waited)) {
            sums[OTHER_CALLS] += times;
            sums[OTHER_TIME] += times * duration;
        } else {
            sums[SPLIT_CALLS] += times;
            sums[WAITED] += times * waited;
            sums[OWN] += times * (duration - waited);
        }
        widen(bytes, bytes);
    }

    void add(CallFigures other) {
        for (int i = 0; i < sums.length; i++) {
            sums[i] += other.sums[i];
        }
        widen(other.minBytes, other.maxBytes);
    }

    /** Adds as much of each sum of {@code shared} as {@code part} is of {@code whole}, which must have some calls. */
    void addShare(CallFigures shared, CallFigures part, CallFigures whole) {
        for (int i = 0; i < sums.length; i++) {
            sums[i] +=
                    shared.sums[i] * (whole.sums[i] > 0 ? part.sums[i] / whole.sums[i] : part.calls() / whole.calls());
        }
    }

    private void widen(double min, double max) {
        minBytes = Math.min(minBytes, min);
        maxBytes = Math.max(maxBytes, max);
    }

    double calls() {
        return sums[SPLIT_CALLS] + sums[OTHER_CALLS];
    }

    double splitCalls() {
        return sums[SPLIT_CALLS];
    }

    double time() {
        return sums[WAITED] + sums[OWN] + sums[OTHER_TIME];
    }

    double waited() {
        return sums[WAITED];
    }

    double own() {
        return sums[OWN];
    }
}
