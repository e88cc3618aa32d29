package org.oshmem.runtime.health;

import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.jspecify.annotations.Nullable;
import org.oshmem.JobFailedException;
import org.oshmem.spi.Bootstrap;

/** Whether a PE is open, closed or part of a failed job. The first failure is kept, and nothing clears it. */
public final class Health {
    private final Bootstrap bootstrap;
    private final List<Runnable> onFailure = new CopyOnWriteArrayList<>();
    private volatile @Nullable Failure failure;
    private volatile boolean closed;
    private volatile boolean reported;

    /** Neither closed nor failed. It is not volatile, so that a loop tests it once; waits read the fields above. */
    private boolean usable = true;

    /** Usable, and no peer may still be in a collective that this PE has left. A put then needs no other check. */
    private boolean clear = true;

    public Health(Bootstrap bootstrap) {
        this.bootstrap = bootstrap;
    }

    public int myPe() {
        return bootstrap.rank();
    }

    /** From now on, the failures that the bootstrap hears of are recorded here. */
    public void listen() {
        bootstrap.onFailure((culprit, reason) -> record(new Failure(culprit, reason)));
    }

    /** Runs {@code action} when the job fails, at once if it has. It may run twice. */
    public void onFailure(Runnable action) {
        onFailure.add(action);
        if (failure != null) {
            action.run();
        }
    }

    private synchronized Failure record(Failure latest) {
        Failure first = failure;
        if (first != null) {
            return first;
        }
        failure = latest;
        usable = false;
        clear = false;
        if (!closed) {
            onFailure.forEach(Runnable::run);
        }
        return latest;
    }

    /** Fails the job, unless it has failed already, and returns the exception to throw. */
    public JobFailedException fail(int culprit, String reason) {
        return fail(new Failure(culprit, reason), null);
    }

    /** Fails the job from a thread of the library's own. The program hears of it in its next call. */
    public void failQuietly(int culprit, String reason) {
        bootstrap.abort(culprit, reason);
        record(new Failure(culprit, reason));
    }

    public @Nullable Failure failure() {
        return failure;
    }

    /** Fails the job because this PE threw. */
    public JobFailedException failBecauseOf(Throwable thrown) {
        if (thrown instanceof JobFailedException echo && failure != null) {
            return echo;
        }
        return fail(Failure.thrownBy(bootstrap.rank(), thrown), thrown);
    }

    private JobFailedException fail(Failure mine, @Nullable Throwable cause) {
        // The bootstrap first: where it can order failures, its listener records the earliest.
        bootstrap.abort(mine.culprit(), mine.reason());
        reported = true;
        return record(mine).toException(cause);
    }

    /** Sends one-sided operations down their slow path for as long as peers may be finishing a collective. */
    public synchronized void setPeersFinished(boolean peersFinished) {
        clear = usable && peersFinished;
    }

    public boolean isClear() {
        return clear;
    }

    /** The check at the start of a call. */
    public void check(String call) {
        if (!usable) {
            checkNow(call);
        }
    }

    /** The check inside waits, which must see what other threads have recorded. */
    public void checkNow(String call) {
        if (closed) {
            throw new IllegalStateException(call + " on PE " + bootstrap.rank() + ": the job is closed");
        }
        Failure known = failure;
        if (known != null) {
            reported = true;
            throw known.toException(null);
        }
    }

    /** Whether the job has failed and some call on this PE has thrown because of it. */
    public boolean hasReportedFailure() {
        return reported;
    }

    public synchronized void markClosed() {
        closed = true;
        usable = false;
        clear = false;
    }

    public boolean isClosed() {
        return closed;
    }

    /** Such as "PE 1 of 4". */
    @Override
    public String toString() {
        return "PE " + bootstrap.rank() + " of " + bootstrap.size();
    }
}
