package org.oshmem.runtime.health;

import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.jspecify.annotations.Nullable;
import org.oshmem.JobFailedException;
import org.oshmem.runtime.util.LibraryThread;
import org.oshmem.spi.Bootstrap;

/** Whether a PE is open, closed or part of a failed job. The first failure is kept, and nothing clears it. */
public final class Health {
    private final Bootstrap bootstrap;
    private final List<Runnable> onFailure = new CopyOnWriteArrayList<>();
    private volatile @Nullable Failure failure;
    private volatile boolean closed;
    private volatile boolean reported;

    /**
     * Whether the PE is neither closed nor failed. It is not volatile, so that the JIT can move the check out of a loop
     * of calls. A wait must notice what other threads record, so it reads the volatile fields above instead.
     */
    private boolean usable = true;

    /**
     * Whether the PE is usable, and no peer can still be in a collective that this PE has returned from. It combines
     * both conditions so that a put or a get needs to test only one field.
     */
    private boolean clear = true;

    public Health(Bootstrap bootstrap) {
        this.bootstrap = bootstrap;
    }

    public int myPe() {
        return bootstrap.rank();
    }

    /** Starts recording the failures that the bootstrap reports, which include those of other PEs. */
    public void listen() {
        bootstrap.onFailure((culprit, reason) -> record(new Failure(culprit, reason)));
    }

    /**
     * Runs {@code action} when the job fails, or at once if it has failed already. If the job fails during this call,
     * the action may run twice.
     */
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

    /** Fails the job from one of the library's own threads. The program gets the exception from a later call. */
    public void failQuietly(int culprit, String reason) {
        bootstrap.abort(culprit, reason);
        record(new Failure(culprit, reason));
    }

    /** Fails the job because one of the library's own threads threw. Once the PE has closed, that is of no concern. */
    public void failQuietlyBecauseOf(Throwable thrown) {
        if (!closed) {
            failQuietly(
                    bootstrap.rank(), Failure.thrownBy(bootstrap.rank(), thrown).reason());
        }
    }

    public @Nullable Failure failure() {
        return failure;
    }

    /**
     * Fails the job because this PE threw, and returns the exception to throw. If {@code thrown} only reports that the
     * job has failed already, it is returned as it is.
     */
    public JobFailedException failBecauseOf(Throwable thrown) {
        if (thrown instanceof JobFailedException alreadyFailed && failure != null) {
            markReported();
            return alreadyFailed;
        }
        return fail(Failure.thrownBy(bootstrap.rank(), thrown), thrown);
    }

    private JobFailedException fail(Failure mine, @Nullable Throwable cause) {
        // Tell the bootstrap before recording. If it knows of an earlier failure, its listener has then recorded that
        // one, so the PEs agree on the cause.
        bootstrap.abort(mine.culprit(), mine.reason());
        markReported();
        return record(mine).toException(cause);
    }

    /**
     * Records whether all peers are known to have finished the collectives that this PE has returned from. Until they
     * have, {@link #isClear} is false.
     */
    public synchronized void setPeersFinished(boolean peersFinished) {
        clear = usable && peersFinished;
    }

    /** Whether a put, a get or an atomic may go ahead without further checks of the PE's state. */
    public boolean isClear() {
        return clear;
    }

    /**
     * Throws if the PE is closed or the job has failed. It is cheap, but may be late to see another thread's change.
     */
    public void check(String call) {
        if (!usable) {
            checkNow(call);
        }
    }

    /** Like {@link #check}, but it always sees what other threads have recorded. Waits must use this one. */
    public void checkNow(String call) {
        if (closed) {
            throw new IllegalStateException(call + " on PE " + bootstrap.rank() + ": the job is closed");
        }
        Failure known = failure;
        if (known != null) {
            markReported();
            throw known.toException(null);
        }
    }

    /** What is thrown on one of the library's threads may never reach the program. */
    private void markReported() {
        if (!(Thread.currentThread() instanceof LibraryThread)) {
            reported = true;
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
