package org.oshmem.runtime.stall;

import java.util.concurrent.TimeUnit;
import org.oshmem.mca.Settings;
import org.oshmem.runtime.mca.BaseParams;
import org.oshmem.runtime.util.LauncherProperties;
import org.oshmem.runtime.waiting.WaitRecord;

/**
 * When a PE's stall detector acts. Times are in nanoseconds, and {@link #NEVER} turns a limit off.
 *
 * @param warnNanos how long a wait lasts before it is reported
 * @param timeoutNanos how long a wait lasts before it fails the job
 * @param jobNanos how long is left of {@code oshmem run --timeout}
 * @param jobSeconds that timeout as the user gave it
 * @param periodNanos how often the detector wakes while it has no question under way
 */
public record StallLimits(
        long warnNanos, long timeoutNanos, long jobNanos, long jobSeconds, boolean endsDeadlocks, long periodNanos) {
    static final long NEVER = Long.MAX_VALUE;

    /** Within this time of its start, a wait is sure to be listed. */
    static final long LISTING_NANOS = 500_000_000;

    public static StallLimits of(Settings base, int pesPerCore) {
        Long deadlineMillis = Long.getLong(LauncherProperties.DEADLINE_MILLIS);
        // Thousands of PEs on a host must not keep it busy by waking.
        long periodMillis = Math.max(100, pesPerCore);
        return new StallLimits(
                limit(base.get(BaseParams.STALL_WARN)),
                limit(base.get(BaseParams.TIMEOUT)),
                deadlineMillis == null
                        ? NEVER
                        : TimeUnit.MILLISECONDS.toNanos(deadlineMillis - System.currentTimeMillis()),
                Long.getLong(LauncherProperties.TIMEOUT_SECONDS, 0),
                base.get(BaseParams.END_DEADLOCKS),
                TimeUnit.MILLISECONDS.toNanos(periodMillis));
    }

    private static long limit(int seconds) {
        return seconds == 0 ? NEVER : TimeUnit.SECONDS.toNanos(seconds);
    }

    /** How much later than PE 0 that PE asks all the others. It has then usually heard a lower PE ask, and need not. */
    long holdBackNanos(int pe) {
        return 3 * periodNanos * (Integer.SIZE - Integer.numberOfLeadingZeros(pe));
    }

    /** How long a report waits for a PE's answer. */
    long patienceNanos() {
        return TimeUnit.SECONDS.toNanos(1) + 3 * periodNanos;
    }

    /** How long a check waits for one. It grows with the wait that is being checked, so a slow link only delays a verdict. */
    long patienceNanos(WaitRecord wait) {
        return patienceNanos() + Math.min(wait.waitedNanos(), TimeUnit.MINUTES.toNanos(1));
    }

    /** The time from which a question to all PEs is sure to have found that wait listed. */
    static long listedNanos(WaitRecord wait) {
        return wait.startNanos + LISTING_NANOS;
    }
}
