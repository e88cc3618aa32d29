package org.oshmem;

import org.oshmem.device.DeviceStream;
import org.oshmem.device.StreamTeam;

/**
 * PEs that make collective calls together: every member makes the same calls in the same order, with the same
 * arguments. Calls that differ fail the job, with a message that gives both.
 *
 * <p>Collectives need no barrier around them. One touches a PE's arrays only while that PE is inside the call, and on
 * return {@code dest} is final and {@code source} is free. A put, get or atomic that follows a collective finds it finished on the target too. The two arrays must be in the same memory space and must not
 * share an element.
 */
public interface Team {
    /** This PE's number in the team, from 0. */
    int myPe();

    /** The number of members. */
    int nPes();

    /**
     * Sends block {@code j} of {@code source} to member {@code j}, where it becomes block {@link #myPe} of
     * {@code dest}.
     *
     * @param count the elements in one block
     */
    <T> void alltoall(Symmetric<T> dest, Symmetric<T> source, long count);

    /**
     * {@link #alltoall} with gaps: on member {@code j}, {@code dest[(i * count + k) * destStride]} becomes member
     * {@code i}'s {@code source[(j * count + k) * sourceStride]}. The gaps are untouched. Strides are 1 or more.
     */
    <T> void alltoalls(Symmetric<T> dest, Symmetric<T> source, long destStride, long sourceStride, long count);

    /** This team's collectives on device arrays, in the order of {@code stream}. */
    StreamTeam on(DeviceStream stream);
}
