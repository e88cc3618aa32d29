package org.oshmem;

/**
 * A team's collectives in a form that lets the program compute while they run. {@link Team#nonBlocking} returns it.
 * Each method checks its arguments, starts the collective and returns a {@link Request}. Until that has finished, do
 * not write the source, and do not read or write the destination.
 *
 * <p>A background thread runs the team's collectives one after another, in the order of the calls. A blocking
 * collective on the same team first waits for those that were started before it. Members may mix the two forms: one
 * member's non-blocking call matches another member's blocking one.
 *
 * <p>Freeing an array, or closing the team or the PE, first waits for the collectives that have been started.
 */
public interface NonBlockingTeam {
    /** Starts {@link Team#sync}. */
    @CheckReturnValue
    Request sync();

    /** Completes this PE's operations on the default context before it returns, then starts {@link Team#sync}. */
    @CheckReturnValue
    Request barrier();

    /** Starts {@link Team#broadcast}. */
    @CheckReturnValue
    <T> Request broadcast(Symmetric<T> dest, Symmetric<T> source, long count, int root);

    /** Starts {@link Team#collect}. The number of elements received is not available in this form. */
    @CheckReturnValue
    <T> Request collect(Symmetric<T> dest, Symmetric<T> source, long count);

    /** Starts {@link Team#fcollect}. */
    @CheckReturnValue
    <T> Request fcollect(Symmetric<T> dest, Symmetric<T> source, long count);

    /** Starts {@link Team#alltoall}. */
    @CheckReturnValue
    <T> Request alltoall(Symmetric<T> dest, Symmetric<T> source, long count);

    /** Starts {@link Team#alltoalls}. */
    @CheckReturnValue
    <T> Request alltoalls(Symmetric<T> dest, Symmetric<T> source, long destStride, long sourceStride, long count);

    /**
     * Starts {@link Team#alltoallv}. Like the data, {@code recvCounts} is in use until the request has finished. Closing
     * a span's arena before then fails the job.
     *
     * @throws IllegalArgumentException if a span is in a confined arena, which the background thread could not touch
     */
    @CheckReturnValue
    <T> Request alltoallv(Span<T> dest, long[] recvCounts, Span<T> source, long[] sendCounts);

    /** Starts {@link Team#reduce}. */
    @CheckReturnValue
    <T> Request reduce(Op op, Symmetric<T> dest, Symmetric<T> source, long count);

    /** Starts {@link Team#reduceScatter}. */
    @CheckReturnValue
    <T> Request reduceScatter(Op op, Symmetric<T> dest, Symmetric<T> source, long count);

    /** Starts {@link Team#inscan}. */
    @CheckReturnValue
    <T> Request inscan(Op op, Symmetric<T> dest, Symmetric<T> source, long count);

    /** Starts {@link Team#exscan}. */
    @CheckReturnValue
    <T> Request exscan(Op op, Symmetric<T> dest, Symmetric<T> source, long count);
}
