package org.oshmem.spi;

import java.util.List;
import org.oshmem.JobFailedException;

/** One PE's link to the rest of its job, outside any transport. */
public interface Bootstrap extends AutoCloseable {
    /** Hears that the job has failed. */
    @FunctionalInterface
    interface FailureListener {
        /** Called from any thread. Does not block. */
        void jobFailed(int culprit, String reason);
    }

    /** This PE's number. */
    int rank();

    /** The number of PEs. */
    int size();

    /** Whether {@code rank} runs on this host. */
    boolean sharesHost(int rank);

    /**
     * Gives every PE every PE's bytes, in rank order.
     *
     * @throws JobFailedException if the job fails first
     */
    List<byte[]> allGather(byte[] mine);

    /** The PEs that have not joined the {@link #allGather} that another thread waits in, if that can be known. */
    default List<Integer> missing() {
        return List.of();
    }

    /** Sets the listener, and calls it at once if the job has already failed. */
    void onFailure(FailureListener listener);

    /** Fails the job on every PE. The first reason stands. */
    void abort(int culprit, String reason);

    /** Whether {@link #abort}, and a PE's death, reach the other PEs. If not, the runtime tells them through the transports. */
    default boolean spreadsFailures() {
        return true;
    }

    /** Ends the job, with this exit status if it has one. If this returns, the caller throws. */
    default void exit(int status) {
        abort(rank(), String.valueOf(new JobFailedException(rank(), status).getMessage()));
    }

    /** Leaves the job in good order. The PEs may then join another. */
    @Override
    void close();
}
