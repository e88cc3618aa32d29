package org.oshmem;

/**
 * A team's collectives as calls that check their arguments and return at once, from {@link Team#nonBlocking}. They
 * progress on a thread of the team's, in the order of the calls, and a blocking collective waits for those before it.
 * One member's non-blocking call matches another's blocking one.
 */
public interface NonBlockingTeam {
    /** Starts {@link Team#sync}. */
    Request sync();

    /** Completes this PE's puts, then starts {@link Team#sync}. */
    Request barrier();

    /** Starts {@link Team#broadcast}. */
    <T> Request broadcast(Symmetric<T> dest, Symmetric<T> source, long count, int root);

    /** Starts {@link Team#collect}. */
    <T> Request collect(Symmetric<T> dest, Symmetric<T> source, long count);

    /** Starts {@link Team#fcollect}. */
    <T> Request fcollect(Symmetric<T> dest, Symmetric<T> source, long count);

    /** Starts {@link Team#alltoall}. */
    <T> Request alltoall(Symmetric<T> dest, Symmetric<T> source, long count);

    /** Starts {@link Team#alltoalls}. */
    <T> Request alltoalls(Symmetric<T> dest, Symmetric<T> source, long destStride, long sourceStride, long count);

    /** Starts {@link Team#alltoallv}. Both arrays of counts are in use until it has finished. */
    <T> Request alltoallv(Span<T> dest, long[] recvCounts, Span<T> source, long[] sendCounts);

    /** Starts {@link Team#reduce}. */
    <T> Request reduce(Op op, Symmetric<T> dest, Symmetric<T> source, long count);

    /** Starts {@link Team#reduceScatter}. */
    <T> Request reduceScatter(Op op, Symmetric<T> dest, Symmetric<T> source, long count);

    /** Starts {@link Team#inscan}. */
    <T> Request inscan(Op op, Symmetric<T> dest, Symmetric<T> source, long count);

    /** Starts {@link Team#exscan}. */
    <T> Request exscan(Op op, Symmetric<T> dest, Symmetric<T> source, long count);
}
