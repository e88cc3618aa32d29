package org.oshmem;

/**
 * The deprecated collectives of OpenSHMEM 1.4, for ported programs; from {@link Shmem#activeSet}. Only members need
 * call, and on any other PE a call returns at once.
 *
 * <p>The first call on a set makes a team for it, which lasts as long as the job, and every call runs on that team.
 * So {@code pSync} is checked but never written, may be reused at once, and no {@code pWrk} is needed.
 */
public interface ActiveSet {
    /** The least length of a {@code pSync} array. */
    int SYNC_SIZE = 1;

    /** What its elements hold, before a call and after it. */
    long SYNC_VALUE = 0;

    /** {@link Team#barrier}. */
    void barrier(SymmetricLongs pSync);

    /** {@link Team#sync}. */
    void sync(SymmetricLongs pSync);

    /** {@link Team#broadcast}, but the root's {@code dest} is left as it is. {@code root} counts within the set. */
    <T> void broadcast(Symmetric<T> dest, Symmetric<T> source, long count, int root, SymmetricLongs pSync);

    /** {@link Team#collect}. */
    <T> void collect(Symmetric<T> dest, Symmetric<T> source, long count, SymmetricLongs pSync);

    /** {@link Team#fcollect}. */
    <T> void fcollect(Symmetric<T> dest, Symmetric<T> source, long count, SymmetricLongs pSync);

    /** {@link Team#alltoall}. */
    <T> void alltoall(Symmetric<T> dest, Symmetric<T> source, long count, SymmetricLongs pSync);

    /** {@link Team#alltoalls}. */
    <T> void alltoalls(
            Symmetric<T> dest,
            Symmetric<T> source,
            long destStride,
            long sourceStride,
            long count,
            SymmetricLongs pSync);

    /** {@link Team#reduce}: the specification's {@code *_to_all}. */
    <T> void reduce(Op op, Symmetric<T> dest, Symmetric<T> source, long count, SymmetricLongs pSync);
}
