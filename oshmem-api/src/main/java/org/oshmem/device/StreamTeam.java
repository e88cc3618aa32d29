package org.oshmem.device;

import org.oshmem.MessageGroup;
import org.oshmem.Op;
import org.oshmem.Symmetric;
import org.oshmem.SymmetricLongs;
import org.oshmem.Team;

/**
 * A team's collectives on device arrays, from {@link Team#on}. A call enqueues the work and returns; the arrays are
 * in use until the stream has done it. A team's collectives run in the order of the calls, whatever their streams,
 * and so do its groups of messages.
 */
public interface StreamTeam {
    /** Enqueues a wait until every member's stream has got this far. */
    void barrier();

    /** The same as {@link #barrier}, since a stream completes each put before it goes on. */
    default void sync() {
        barrier();
    }

    /** Enqueues {@link Team#broadcast}. */
    <T> void broadcast(Symmetric<T> dest, Symmetric<T> source, long count, int root);

    /** Enqueues {@link Team#fcollect}. */
    <T> void fcollect(Symmetric<T> dest, Symmetric<T> source, long count);

    /** Enqueues {@link Team#collect}, after waiting on the host for the members' counts. */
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
     * Enqueues {@link Team#alltoallv}, with counts that the GPU reads when it gets there. Every member passes the same
     * four arrays. Counts that do not fit {@code source} or {@code dest} fail the job, with the length needed.
     */
    <T> void alltoallv(Symmetric<T> dest, SymmetricLongs recvCounts, Symmetric<T> source, SymmetricLongs sendCounts);

    /** Starts a group of messages in device memory, whose {@link MessageGroup#run} only enqueues it. Not collective. */
    MessageGroup exchange();
}
