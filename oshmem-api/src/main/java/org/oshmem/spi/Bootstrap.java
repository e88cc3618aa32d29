package org.oshmem.spi;

import java.util.List;
import org.oshmem.JobFailedException;

/**
 * One PE's connection to whatever started its job. It tells the PE its number, lets the PEs exchange addresses before
 * any transport works, and spreads the news of a failure. PE numbers are those of the world team.
 */
public interface Bootstrap extends AutoCloseable {
    /** Is told when the job has failed. */
    @FunctionalInterface
    interface FailureListener {
        /**
         * Reports the failure. The bootstrap may call it from any thread, and more than once; it does not
         * block.
         *
         * @param culprit the PE that caused the failure, or -1 if none did
         * @param reason a sentence for the user, which names that PE. Pass it on unchanged.
         */
        void jobFailed(int culprit, String reason);
    }

    /** Returns this PE's number, from 0. */
    int rank();

    /** Returns the number of PEs in the job. */
    int size();

    /** Returns whether the PE {@code rank} runs on the same host as this one. It must be true for this PE itself. */
    boolean sharesHost(int rank);

    /**
     * Sends this PE's bytes to all PEs, and waits for theirs. Collective. It is used only to start and end a job, so it
     * need not be fast.
     *
     * @param mine this PE's bytes, which may be empty, and may differ in length from the others'
     * @return one entry for each PE, this one included, in the order of their numbers
     * @throws JobFailedException if the job fails first
     */
    List<byte[]> allGather(byte[] mine);

    /**
     * Returns the PEs that have not yet entered the current {@link #allGather}, or an empty list if that cannot be
     * known. The runtime calls it from another thread than the one that waits, to report a long wait.
     */
    default List<Integer> missing() {
        return List.of();
    }

    /** Sets the listener for failures. If the job has already failed, it calls the listener at once. */
    void onFailure(FailureListener listener);

    /**
     * Fails the job, so that every PE's listener is called. If the job has already failed, the first reason is kept.
     * Any thread may call it.
     *
     * @param culprit the PE that caused the failure, which need not be this one
     * @param reason a sentence for the user, which names that PE
     */
    void abort(int culprit, String reason);

    /**
     * Returns whether the other PEs learn through this bootstrap of an {@link #abort} and of a PE's death. If not, the
     * runtime tells them through the transports, once it is {@link #connected}.
     */
    default boolean spreadsFailures() {
        return true;
    }

    /**
     * Reports that the transports can now carry the news of a failure. Until then the other PEs may be waiting in
     * {@link #allGather}, so even a bootstrap that does not {@linkplain #spreadsFailures spread failures} should end
     * their wait after an {@link #abort}, by whatever means it has.
     */
    default void connected() {}

    /**
     * Ends the whole job, for {@link org.oshmem.Shmem#globalExit}. It may end this process; if it returns, the runtime
     * throws a {@link JobFailedException} to the program. The default only aborts the job.
     *
     * @param status the job's exit status, if the launcher has a way to report one. It may be any int.
     */
    default void exit(int status) {
        abort(rank(), String.valueOf(new JobFailedException(rank(), status).getMessage()));
    }

    /** Leaves the job in an orderly way. The same PEs may then start another job. */
    @Override
    void close();
}
