package org.oshmem.tools.report;

/** One collective call, put together from the records of the members that have been read so far. */
final class MatchedCall {
    /** The member that was read first, with its start and duration. Other hosts' clocks are aligned to it. */
    final PeTimeline reference;

    final double referenceStart;
    final double referenceDuration;

    private final int members;
    private int seen;
    private boolean isOnOneClock = true;

    /** Arrival times relative to the reference member's start. Valid only if all members share a clock. */
    private final Arrivals byStart = new Arrivals();

    /**
     * Arrival times estimated without a common clock: members leave at about the same time, so a shorter call means a
     * later arrival.
     */
    private final Arrivals byDuration = new Arrivals();

    /**
     * The sum of the members' arrival times, and the latest arrival among the members that all others must wait for.
     */
    private static final class Arrivals {
        double sum;
        double awaited = Double.NEGATIVE_INFINITY;
        int awaitedPe = -1;

        void add(int pe, double time, boolean isNeededByAll) {
            sum += time;
            if (isNeededByAll && time > awaited) {
                awaited = time;
                awaitedPe = pe;
            }
        }
    }

    MatchedCall(PeTimeline reference, double start, double duration, int members) {
        this.reference = reference;
        this.referenceStart = start;
        this.referenceDuration = duration;
        this.members = members;
    }

    /** Returns whether all members have now been seen. */
    boolean add(PeTimeline member, double start, double duration, boolean isNeededByAll) {
        isOnOneClock &= member.header.clock() == reference.header.clock();
        double originsApart = (member.header.originNanos() - reference.header.originNanos()) / 1e3;
        byStart.add(member.header.pe(), originsApart + start - referenceStart, isNeededByAll);
        byDuration.add(member.header.pe(), -duration, isNeededByAll);
        return ++seen == members;
    }

    int members() {
        return members;
    }

    private Arrivals arrivals() {
        return isOnOneClock ? byStart : byDuration;
    }

    /** The PE that the others waited for, or -1 if there is none. */
    int awaitedPe() {
        return arrivals().awaitedPe;
    }

    /** The time spent waiting for {@link #awaitedPe}, summed over the other members. */
    double waitedMicros() {
        return Math.max(0, members * arrivals().awaited - arrivals().sum);
    }
}
