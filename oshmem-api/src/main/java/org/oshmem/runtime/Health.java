package org.oshmem.runtime;

import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.jspecify.annotations.Nullable;
import org.oshmem.JobFailedException;
import org.oshmem.spi.Bootstrap;

/** Whether a PE is open, closed or part of a failed job. Failure is sticky. */
final class Health {
    private final Bootstrap bootstrap;
    private final List<Runnable> onFailure = new CopyOnWriteArrayList<>();
    private volatile @Nullable Failure failure;
    private volatile boolean closed;
    private volatile boolean reported;

    /** Plain, so that a loop of puts tests it once. Waits read the volatile fields. */
    private boolean usable = true;

    /** Usable, and no peer is still in a collective that this PE has left. */
    private boolean clear = true;

    private final Stragglers stragglers = new Stragglers(this);

    /** Set once, before the PE has a context or an array. */
    @Nullable
    Monitors monitors;

    Health(Bootstrap bootstrap) {
        this.bootstrap = bootstrap;
    }

    int myPe() {
        return bootstrap.rank();
    }

    void listen() {
        bootstrap.onFailure((culprit, reason) -> record(new Failure(culprit, reason)));
    }

    /** Runs {@code action} when the job fails, at once if it has. It may run twice. */
    void onFailure(Runnable action) {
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
    JobFailedException fail(int culprit, String reason) {
        return fail(new Failure(culprit, reason), null);
    }

    /** Fails the job from a thread of the library's own. The program hears of it in its next call. */
    void failQuietly(int culprit, String reason) {
        bootstrap.abort(culprit, reason);
        record(new Failure(culprit, reason));
    }

    @Nullable
    Failure failure() {
        return failure;
    }

    /** Fails the job because this PE threw. */
    JobFailedException failBecauseOf(Throwable thrown) {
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

    Stragglers stragglers() {
        return stragglers;
    }

    synchronized void setClear(boolean noStragglers) {
        clear = usable && noStragglers;
    }

    boolean isClear() {
        return clear;
    }

    /** The check on every one-sided operation. */
    void checkAccess(String call, int worldPe) {
        if (!clear) {
            checkNow(call);
            stragglers.await(worldPe);
        }
    }

    /** The check on every other call. */
    void check(String call) {
        if (!usable) {
            checkNow(call);
        }
    }

    /** The check inside waits. */
    void checkNow(String call) {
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
    boolean hasReportedFailure() {
        return reported;
    }

    synchronized void markClosed() {
        closed = true;
        usable = false;
        clear = false;
    }

    boolean isClosed() {
        return closed;
    }
}
