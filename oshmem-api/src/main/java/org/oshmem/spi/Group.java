package org.oshmem.spi;

import org.oshmem.MemorySpace;

/**
 * The members of a team and where they run, as an algorithm sees them. Every {@code pe} is a number within the group,
 * from 0. Implemented by the runtime.
 */
public interface Group {
    /** Returns this PE's number in the group. */
    int myPe();

    /** Returns the number of members. */
    int nPes();

    /** Returns a member's number in the world team. */
    default int worldPe(int pe) {
        return pe;
    }

    /**
     * Returns a number that identifies a member's host. Two members have the same one if they map each other's host
     * memory. All members get the same answers, but the numbers need not be consecutive.
     */
    default int hostOf(int pe) {
        return isMapped(MemorySpace.HOST) ? 0 : pe;
    }

    /**
     * Returns a number that identifies the last-level cache of a member's cores. As with {@link #hostOf}, all members get
     * the same answers, and the numbers need not be consecutive. Members on different hosts never have the same one.
     *
     * <p>It goes by the cores to which the PE was bound when it started. A host's PEs that are not bound within one cache
     * all get one further number.
     */
    default int cacheOf(int pe) {
        return hostOf(pe);
    }

    /** Like {@link #cacheOf}, for a member's NUMA node. */
    default int numaOf(int pe) {
        return hostOf(pe);
    }

    /** Like {@link #cacheOf}, for a member's socket. */
    default int socketOf(int pe) {
        return hostOf(pe);
    }

    /**
     * Returns a number that identifies a member's rack, which the user names on each host with {@code shmem_base_rack}.
     * The hosts without a name share one. All members get the same answers.
     */
    default int rackOf(int pe) {
        return 0;
    }

    /**
     * Returns a number that identifies a member's <em>island</em>. Members of one island map each other's GPU memory. All
     * members get the same answers, but the numbers need not be consecutive.
     */
    default int islandOf(int pe) {
        return isMapped(MemorySpace.DEVICE) ? 0 : pe;
    }

    /**
     * Returns whether some host of the job has more PEs than cores. Each step of an algorithm may then have to wait for
     * the scheduler, so fewer steps are better. All members get the same answer.
     */
    default boolean isCrowded() {
        return false;
    }

    /**
     * Returns whether every member can reach every other member's memory in that space with plain loads and stores. All
     * members get the same answer.
     */
    boolean isMapped(MemorySpace space);
}
