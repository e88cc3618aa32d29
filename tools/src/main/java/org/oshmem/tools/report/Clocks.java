package org.oshmem.tools.report;

import java.util.LinkedHashMap;
import java.util.Map;

/**
 * Puts the PEs on one time axis, in the order in which they are read. PEs on one host share a clock. A new host is
 * aligned by the shortest collective call that it shared with a PE already placed: both were inside that call at some
 * instant, so lining up the midpoints is wrong by at most the mean of the two durations. If there is no such call, wall
 * clocks are used.
 */
final class Clocks {
    private final Map<Integer, PeTimeline> firstOnClock = new LinkedHashMap<>();
    private double bestError = Double.POSITIVE_INFINITY;
    private double bestOffset;

    /** The largest error bound, in microseconds, among the hosts that were aligned by a call. */
    double worstError;

    int setByWallClock;

    /** Considers a call for alignment. {@code start} and {@code duration} are those of the PE being read. */
    void compare(MatchedCall call, double start, double duration) {
        double error = (call.referenceDuration + duration) / 2;
        if (error < bestError) {
            bestError = error;
            bestOffset =
                    call.reference.offset + call.referenceStart + call.referenceDuration / 2 - (start + duration / 2);
        }
    }

    /** Sets the PE's offset, once its whole timeline has been read. */
    void place(PeTimeline pe) {
        PeTimeline neighbour = firstOnClock.putIfAbsent(pe.header.clock(), pe);
        if (neighbour != null) {
            pe.offset = neighbour.offset + (pe.header.originNanos() - neighbour.header.originNanos()) / 1e3;
        } else if (Double.isFinite(bestError)) {
            pe.offset = bestOffset;
            worstError = Math.max(worstError, bestError);
        } else if (firstOnClock.size() > 1) {
            pe.offset = (double) (pe.header.originUnixMicros()
                    - firstOnClock.values().iterator().next().header.originUnixMicros());
            setByWallClock++;
        }
        bestError = Double.POSITIVE_INFINITY;
    }

    int hosts() {
        return firstOnClock.size();
    }
}
