package org.oshmem.tools.report;

import java.util.Arrays;

/**
 * One collective call, put together from its members' records. Members are added as their timelines are read. The
 * questions about waiting may be asked only when all are there, and {@link #settle} has put them on one time axis.
 */
final class MatchedCall {
    private static final int NOBODY = -1;
    private static final int[] NO_PES = {};

    /** Counts the job's calls from 0, in the order in which they were first seen. */
    final int index;

    final Dependence dependence;

    /** The member that was read first, with its start and duration. Other hosts' clocks are aligned to it. */
    final PeTimeline reference;

    final double referenceStart;
    final double referenceDuration;

    /** When the members came: at first in the order of {@link #pes} and on their own clocks, and once settled, sorted. */
    private final double[] arrivals;

    private int[] pes;
    private int seen;
    private boolean isOnOneClock = true;
    private double shortest = Double.POSITIVE_INFINITY;
    private int shortestPe;
    private int rootPe = NOBODY;
    private int awaitedPe = NOBODY;
    private double awaitedArrival = Double.NEGATIVE_INFINITY;

    MatchedCall(int index, Dependence dependence, PeTimeline reference, double start, double duration, int members) {
        this.index = index;
        this.dependence = dependence;
        this.reference = reference;
        this.referenceStart = start;
        this.referenceDuration = duration;
        this.arrivals = new double[members];
        this.pes = new int[members];
    }

    boolean hasAllMembers() {
        return seen == arrivals.length;
    }

    void add(PeTimeline member, double start, double duration, boolean isRoot) {
        int pe = member.header.pe();
        isOnOneClock &= member.header.clock() == reference.header.clock();
        pes[seen] = pe;
        arrivals[seen++] = start;
        if (isRoot) {
            rootPe = pe;
        }
        if (duration < shortest) {
            shortest = duration;
            shortestPe = pe;
        }
    }

    /** @param offsets each PE's {@link PeTimeline#offset} */
    void settle(double[] offsets) {
        for (int i = 0; i < arrivals.length; i++) {
            arrivals[i] += offsets[pes[i]];
            boolean isNeeded = switch (dependence) {
                case ALL_ON_ALL, ROOT_ON_ALL -> true;
                case ALL_ON_ROOT -> pes[i] == rootPe;
                case UNKNOWN -> false;
            };
            if (isNeeded && arrivals[i] > awaitedArrival) {
                awaitedArrival = arrivals[i];
                awaitedPe = pes[i];
            }
        }
        Arrays.sort(arrivals);
        pes = NO_PES;
    }

    /**
     * Hosts' clocks drift apart, so durations are the better guide where they can be used: if all need all, the members
     * leave at about the same time, and the shortest call is that of the last to come.
     */
    private boolean goesByDurations() {
        return dependence == Dependence.ALL_ON_ALL && !isOnOneClock;
    }

    /** The last to come of the PEs that others need. Valid if some member's {@link #waitedForData} is positive. */
    int awaitedPe() {
        return goesByDurations() ? shortestPe : awaitedPe;
    }

    /** The microseconds of a member's call that passed before {@link #awaitedPe} came, if this member needs it. */
    double waitedForData(PeTimeline member, double start, double duration) {
        if (goesByDurations()) {
            return Math.max(0, duration - shortest);
        }
        boolean needsIt = dependence != Dependence.ROOT_ON_ALL || member.header.pe() == rootPe;
        return needsIt ? Math.clamp(awaitedArrival - (start + member.offset), 0, duration) : 0;
    }

    /**
     * The microseconds of a member's call that passed before the last member came, of those that came during it. Unlike
     * {@link #waitedForData}, this sees a root that waits for its readers, and a child that waits for its parent.
     */
    double waited(PeTimeline member, double start, double duration) {
        double forData = waitedForData(member, start, duration);
        if (goesByDurations()) {
            return forData;
        }
        double arrival = start + member.offset;
        int found = Arrays.binarySearch(arrivals, arrival + duration);
        int last = found >= 0 ? found : -found - 2;
        return last < 0 ? forData : Math.clamp(arrivals[last] - arrival, forData, duration);
    }
}
