package org.oshmem;

/**
 * A team's collectives in a form that lets the program compute while they run. {@link Team#nonBlocking} returns it.
 * Each method checks its arguments, starts the collective and returns a {@link Request}. Until that has finished, do
 * not write the source, and do not read or write the destination.
 *
 * <p>The team's collectives take effect in the order of the calls, so one may use what an earlier one writes. They
 * advance in the background, and those of different teams overlap. A blocking
 * collective on the same team first waits for those that were started before it. Members may mix the two forms: one
 * member's non-blocking call matches another member's blocking one.
 *
 * <p>A span must not be in a confined arena, which a background thread could not touch: the call then throws
 * {@link IllegalArgumentException}. Closing a span's arena before its request has finished fails the job.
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
     * Starts {@link Team#alltoallv}. Like the data, {@code recvCounts} is in use until the request has finished.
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

    /** Starts {@link Team#broadcast(Span, Span, long, int)}. */
    @CheckReturnValue
    <T> Request broadcast(Span<T> dest, Span<T> source, long count, int root);

    /** Starts {@link Team#fcollect(Span, Span, long)}. */
    @CheckReturnValue
    <T> Request fcollect(Span<T> dest, Span<T> source, long count);

    /** Starts {@link Team#alltoall(Span, Span, long)}. */
    @CheckReturnValue
    <T> Request alltoall(Span<T> dest, Span<T> source, long count);

    /** Starts {@link Team#reduce(Op, Span, Span, long)}. */
    @CheckReturnValue
    <T> Request reduce(Op op, Span<T> dest, Span<T> source, long count);

    /** Starts {@link Team#reduceScatter(Op, Span, Span, long)}. */
    @CheckReturnValue
    <T> Request reduceScatter(Op op, Span<T> dest, Span<T> source, long count);

    /** Starts {@link Team#inscan(Op, Span, Span, long)}. */
    @CheckReturnValue
    <T> Request inscan(Op op, Span<T> dest, Span<T> source, long count);

    /** Starts {@link Team#exscan(Op, Span, Span, long)}. */
    @CheckReturnValue
    <T> Request exscan(Op op, Span<T> dest, Span<T> source, long count);

    /** Starts {@link Team#gather(Span, Span, long, int)}. */
    @CheckReturnValue
    <T> Request gather(Span<T> dest, Span<T> source, long count, int root);

    /** Starts {@link Team#scatter(Span, Span, long, int)}. */
    @CheckReturnValue
    <T> Request scatter(Span<T> dest, Span<T> source, long count, int root);

    /** Starts {@link Team#reduceTo(Op, Span, Span, long, int)}. */
    @CheckReturnValue
    <T> Request reduceTo(Op op, Span<T> dest, Span<T> source, long count, int root);

    /** Starts {@link Team#alltoalls(Span, Span, long, long, long)}. */
    @CheckReturnValue
    <T> Request alltoalls(Span<T> dest, Span<T> source, long destStride, long sourceStride, long count);

    /** Starts {@link Team#collect(Span, Span, long)}. The number of elements received is not available in this form. */
    @CheckReturnValue
    <T> Request collect(Span<T> dest, Span<T> source, long count);

    /** Starts {@link Team#gather(Span, Span, long[], int)}. Like the data, {@code counts} is in use until it has finished. */
    @CheckReturnValue
    <T> Request gather(Span<T> dest, Span<T> source, long[] counts, int root);

    /** Starts {@link Team#scatter(Span, Span, long[], int)}. Like the data, {@code counts} is in use until it has finished. */
    @CheckReturnValue
    <T> Request scatter(Span<T> dest, Span<T> source, long[] counts, int root);

    /** Starts {@link Team#reduce(Op, Span)}. */
    @CheckReturnValue
    default <T> Request reduce(Op op, Span<T> data) {
        return reduce(op, data, data, data.length());
    }

    /** Starts {@link Team#broadcast(Span, int)}. */
    @CheckReturnValue
    default <T> Request broadcast(Span<T> data, int root) {
        return broadcast(data, data, data.length(), root);
    }

    /** Starts {@link Team#reduce(Op, Symmetric)}. */
    @CheckReturnValue
    default <T> Request reduce(Op op, Symmetric<T> data) {
        return reduce(op, data, data, data.length());
    }

    /** Starts {@link Team#broadcast(Symmetric, int)}. */
    @CheckReturnValue
    default <T> Request broadcast(Symmetric<T> data, int root) {
        return broadcast(data, data, data.length(), root);
    }
}
