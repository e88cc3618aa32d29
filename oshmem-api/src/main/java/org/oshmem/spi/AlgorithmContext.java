package org.oshmem.spi;

/** What an {@link Algorithm} works with. Made by the runtime. */
public interface AlgorithmContext {
    /** The team. */
    Group group();

    /** Operations on the group's members, by their numbers in the group. */
    Spml spml();

    /** For every wait on a member. */
    Waiter waiter();

    /**
     * The region that holds the scratch memory which the candidate asked for, from {@link #scratchOffset} on. It
     * starts zeroed and is this algorithm's alone, unless it asked to share.
     */
    Region scratch();

    /** Where the scratch memory starts in {@link #scratch}: the same on all members, and a multiple of 128. */
    long scratchOffset();

    /** The algorithm that would have got the call without this one. All members must pass a call on, or none. */
    Algorithm next();

    /** The PE's GPU, for a device algorithm. */
    Gpu gpu();
}
