package org.oshmem.tools.report;

/** One collective call, as the members that have been read so far saw it. */
final class Meeting {
    /** The member that was read first, and when it was in the call. Other hosts set their clocks by it. */
    final PeTimeline witness;

    final double witnessStart;
    final double witnessDuration;

    private final int members;
    private int seen;
    private boolean isOnOneClock = true;

    /** A member's start on the witness's clock, less the witness's own. */
    private final Arrivals byStart = new Arrivals();

    /** Members leave at about the same time, so the shorter one's call, the later it came. This needs no common clock. */
    private final Arrivals byDuration = new Arrivals();

    /** When members came, by some measure, and the one that the others had to wait for. */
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

    Meeting(PeTimeline witness, double start, double duration, int members) {
        this.witness = witness;
        this.witnessStart = start;
        this.witnessDuration = duration;
        this.members = members;
    }

    /** Returns whether all members have now been seen. */
    boolean add(PeTimeline member, double start, double duration, boolean isNeededByAll) {
        isOnOneClock &= member.header.clock() == witness.header.clock();
        double originsApart = (member.header.originNanos() - witness.header.originNanos()) / 1e3;
        byStart.add(member.header.pe(), originsApart + start - witnessStart, isNeededByAll);
        byDuration.add(member.header.pe(), -duration, isNeededByAll);
        return ++seen == members;
    }

    int members() {
        return members;
    }

    private Arrivals arrivals() {
        return isOnOneClock ? byStart : byDuration;
    }

    /** -1 if nobody was needed by all. */
    int awaitedPe() {
        return arrivals().awaitedPe;
    }

    /** Summed over the other members. */
    double waitedMicros() {
        return Math.max(0, members * arrivals().awaited - arrivals().sum);
    }
}
