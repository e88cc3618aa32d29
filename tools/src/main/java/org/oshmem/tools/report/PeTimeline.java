package org.oshmem.tools.report;

/** What is known of one PE's timeline once it has been read. Times are microseconds from the PE's own origin. */
final class PeTimeline {
    final PeHeader header;

    /** The whole records, header included. Later passes read no more, though a running job may have added some. */
    long records = 1;

    long calls;
    double firstCall = Double.POSITIVE_INFINITY;
    double lastCall = Double.NEGATIVE_INFINITY;

    /** The latest time that any record has. */
    double end;

    double failedAt = Double.NaN;
    boolean isFull;
    boolean isClosed;

    /** Added to the PE's times, it gives the job's. */
    double offset;

    PeTimeline(PeHeader header) {
        this.header = header;
    }

    void addCall(double start, double duration) {
        calls++;
        firstCall = Math.min(firstCall, start);
        lastCall = Math.max(lastCall, start + duration);
        end = Math.max(end, lastCall);
    }

    /** Where the timeline stops telling what the PE did. */
    double recordedEnd() {
        return isFull ? Math.max(0, lastCall) : end;
    }
}
