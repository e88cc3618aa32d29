package org.oshmem.tools.report;

/** What is known of one PE's timeline once it has been read. Times are microseconds from the PE's own origin. */
final class PeTimeline {
    final PeHeader header;

    /**
     * The number of complete records, header included. Later passes stop there, even if a running job has added more.
     */
    long records = 1;

    long calls;
    double firstCall = Double.POSITIVE_INFINITY;
    double lastCall = Double.NEGATIVE_INFINITY;

    /** The latest time that any record has. */
    double end;

    double failedAt = Double.NaN;
    boolean isFull;
    boolean isClosed;

    /** Add this to the PE's times to get times on the job's common axis. */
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

    /** The time after which the PE's calls are no longer recorded. */
    double recordedEnd() {
        return isFull ? Math.max(0, lastCall) : end;
    }
}
