package org.oshmem.spi;

/**
 * One way to carry out one kind of collective. A {@link Candidate} makes an instance for each team on each PE, and the
 * runtime calls it for one collective at a time. It must keep these rules:
 *
 * <ul>
 *   <li>It may touch a peer's {@code dest} and {@code source} only while that peer is inside the same call.
 *   <li>When it returns, this PE's {@code dest} holds the result, and its {@code source} may be reused.
 *   <li>It must allow for a fast peer that is already in the next call, of this or any other algorithm, while this PE
 *       is still in the current one. For example, it can alternate between two halves of its scratch memory.
 *   <li>It waits for other members only through the {@link Waiter}, so that a failed job ends the wait.
 * </ul>
 *
 * <p>It serves non-blocking calls too, on a thread of the team's own. A {@link NonBlockingAlgorithm} spares that thread.
 */
@FunctionalInterface
public interface Algorithm {
    /**
     * Does this member's part of a collective. Any exception fails the job.
     *
     * @param call the arguments, which are valid only until this method returns
     */
    void run(Call call);
}
