package org.oshmem.tools.report;

import java.util.LinkedHashMap;
import java.util.Map;

/**
 * Puts PEs on one time axis, in the order in which they are read. PEs of a host share a clock. A new host is set by the
 * quickest call in which it met a PE already placed: both were in that call at some instant, so lining up its middles is
 * wrong by at most its mean length. Failing that, the wall clocks are trusted.
 */
final class Clocks {
    private final Map<Integer, PeTimeline> firstOnClock = new LinkedHashMap<>();
    private double bestError = Double.POSITIVE_INFINITY;
    private double bestOffset;

    /** In microseconds, over the hosts that calls have set. */
    double worstError;

    int setByWallClock;

    /** The PE that is being read was in that call too. */
    void compare(Meeting meeting, double start, double duration) {
        double error = (meeting.witnessDuration + duration) / 2;
        if (error < bestError) {
            bestError = error;
            bestOffset = meeting.witness.offset
                    + meeting.witnessStart
                    + meeting.witnessDuration / 2
                    - (start + duration / 2);
        }
    }

    /** That PE has been read. */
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
