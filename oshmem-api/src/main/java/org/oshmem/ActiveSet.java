package org.oshmem;

/**
 * The deprecated collectives of OpenSHMEM 1.4, for programs that are ported from C; new code should use a {@link Team}.
 * {@link Shmem#activeSet} returns one. Only the set's members need to make a call, and on any other PE it returns at
 * once.
 *
 * <p>Each method takes the specification's {@code pSync}, a symmetric work array of at least {@link #SYNC_SIZE}
 * elements. This library checks it but never writes it, so it may be reused at once, and the specification's
 * {@code pWrk} is not needed at all. Instead, the first call on a set makes a team for it, which lasts as long as the
 * job.
 *
 * <p>Threads of a PE may use different sets at once, but two threads cannot share one set, even with different
 * {@code pSync} arrays: the second gets an {@link IllegalStateException}. Give each thread a {@link Team} instead.
 */
public interface ActiveSet {
    /** The minimum length of a {@code pSync} array. */
    int SYNC_SIZE = 1;

    /** The value that the elements of a {@code pSync} array hold before and after a call. */
    long SYNC_VALUE = 0;

    /** Does a {@link Team#barrier} among the set's members. It completes only the default context. */
    void barrier(SymmetricLongs pSync);

    /** Does a {@link Team#sync} among the set's members. */
    void sync(SymmetricLongs pSync);

    /**
     * Does a {@link Team#broadcast} among the set's members, except that the root's own {@code dest} is not written.
     *
     * @param root the sender's position in the set, from 0; not its world PE number
     */
    <T> void broadcast(Symmetric<T> dest, Symmetric<T> source, long count, int root, SymmetricLongs pSync);

    /** Does a {@link Team#collect} among the set's members. */
    <T> void collect(Symmetric<T> dest, Symmetric<T> source, long count, SymmetricLongs pSync);

    /** Does a {@link Team#fcollect} among the set's members. */
    <T> void fcollect(Symmetric<T> dest, Symmetric<T> source, long count, SymmetricLongs pSync);

    /** Does a {@link Team#alltoall} among the set's members. */
    <T> void alltoall(Symmetric<T> dest, Symmetric<T> source, long count, SymmetricLongs pSync);

    /** Does a {@link Team#alltoalls} among the set's members. */
    <T> void alltoalls(
            Symmetric<T> dest,
            Symmetric<T> source,
            long destStride,
            long sourceStride,
            long count,
            SymmetricLongs pSync);

    /**
     * Does a {@link Team#reduce} among the set's members. It replaces the specification's {@code *_to_all} routines.
     */
    <T> void reduce(Op op, Symmetric<T> dest, Symmetric<T> source, long count, SymmetricLongs pSync);
}
