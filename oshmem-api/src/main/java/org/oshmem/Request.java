package org.oshmem;

/**
 * A collective that {@link NonBlockingTeam} has started. The collective uses its arrays until it has finished, which
 * the program learns from {@link #test} or {@link #await}. It makes progress whether or not they are called.
 */
public interface Request {
    /**
     * Returns whether the collective has finished, without waiting. If it ended in an error, this throws as
     * {@link #await} does.
     */
    boolean test();

    /**
     * Waits until the collective has finished. Its results are then visible to the calling thread.
     *
     * @throws IndexOutOfBoundsException if the destination of a {@code collect} or an {@code alltoallv} was too short
     *     for what the members sent
     * @throws JobFailedException if the job fails first
     */
    void await();
}
