package org.oshmem.device;

import org.oshmem.Symmetric;
import org.oshmem.Team;

/**
 * A team's collectives on device arrays, from {@link Team#on}. A call enqueues the work and returns; the arrays are
 * in use until the stream has done it. A team's collectives run in the order of the calls, whatever their streams.
 */
public interface StreamTeam {
    /** Enqueues {@link Team#alltoall}. */
    <T> void alltoall(Symmetric<T> dest, Symmetric<T> source, long count);

    /** Enqueues {@link Team#alltoalls}. */
    <T> void alltoalls(Symmetric<T> dest, Symmetric<T> source, long destStride, long sourceStride, long count);
}
