package org.oshmem.device;

import org.oshmem.MessageGroup;
import org.oshmem.Op;
import org.oshmem.Symmetric;
import org.oshmem.SymmetricLongs;
import org.oshmem.Team;

/**
 * A team's collectives in a form that is enqueued on a GPU stream. {@link Team#on} returns it. The arguments and rules
 * are those of {@link Team}, except that all arrays must be in device memory. A call enqueues the work and returns, so
 * its arrays stay in use until the stream has done it.
 *
 * <p>A team's collectives run in the order of the calls, even if those are on different streams. The same holds among
 * its groups of messages.
 *
 * <p>One member's stream can finish a collective before another's has. So enqueue a {@link #barrier} between a
 * collective and a put to, or a get from, its arrays on another member.
 */
public interface StreamTeam {
    /**
     * Enqueues a barrier: the stream's later work does not start until every member's stream has reached its own
     * barrier.
     */
    void barrier();

    /**
     * The same as {@link #barrier}. The two do not differ here, because a stream completes each put before it goes on.
     */
    default void sync() {
        barrier();
    }

    /** Enqueues {@link Team#broadcast}. */
    <T> void broadcast(Symmetric<T> dest, Symmetric<T> source, long count, int root);

    /** Enqueues {@link Team#fcollect}. */
    <T> void fcollect(Symmetric<T> dest, Symmetric<T> source, long count);

    /**
     * Enqueues {@link Team#collect}. Unlike the other methods, it first waits on the host until all members have called
     * it, to learn their counts.
     *
     * @return the total number of elements that {@code dest} will receive
     * @throws IndexOutOfBoundsException on every member, with the length needed, if {@code dest} is too short
     */
    <T> long collect(Symmetric<T> dest, Symmetric<T> source, long count);

    /** Enqueues {@link Team#reduce}. */
    <T> void reduce(Op op, Symmetric<T> dest, Symmetric<T> source, long count);

    /** Enqueues {@link Team#reduceScatter}. */
    <T> void reduceScatter(Op op, Symmetric<T> dest, Symmetric<T> source, long count);

    /** Enqueues {@link Team#inscan}. */
    <T> void inscan(Op op, Symmetric<T> dest, Symmetric<T> source, long count);

    /** Enqueues {@link Team#exscan}. */
    <T> void exscan(Op op, Symmetric<T> dest, Symmetric<T> source, long count);

    /** Enqueues {@link Team#alltoall}. */
    <T> void alltoall(Symmetric<T> dest, Symmetric<T> source, long count);

    /** Enqueues {@link Team#alltoalls}. */
    <T> void alltoalls(Symmetric<T> dest, Symmetric<T> source, long destStride, long sourceStride, long count);

    /**
     * Enqueues {@link Team#alltoallv} with counts that are in device memory, so that an earlier kernel on the stream
     * can compute them. Every member passes the same four symmetric arrays. If the counts turn out not to fit
     * {@code source} or {@code dest}, the job fails with a message that gives the length needed.
     *
     * @param recvCounts an output of at least {@code nPes()} elements: how many elements each member sent here
     * @param sendCounts at least {@code nPes()} elements: how many elements go to each member. The GPU reads them when
     *     the stream reaches this call.
     */
    <T> void alltoallv(Symmetric<T> dest, SymmetricLongs recvCounts, Symmetric<T> source, SymmetricLongs sendCounts);

    /**
     * Starts an empty group of sends and receives in device memory, whose {@link MessageGroup#run} enqueues it on the
     * stream and returns. Not collective.
     */
    MessageGroup exchange();
}
