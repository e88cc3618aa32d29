package org.oshmem.spi;

import java.util.List;
import java.util.function.IntUnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * What an {@link Algorithm} needs to do its work on one team. It stays valid as long as the team. Implemented by the
 * runtime.
 */
public interface AlgorithmContext {
    /** Returns the team's members. */
    Group group();

    /** Returns puts, gets and atomics that take the group's member numbers, for regions of any memory space. */
    Spml spml();

    /** Returns the waiter, which takes the group's member numbers. Every wait for another member must use it. */
    Waiter waiter();

    /**
     * Returns the region that holds the symmetric scratch memory which the candidate asked for with
     * {@link Candidate#withScratch}. Other algorithms have parts of the same region, so use only the bytes from
     * {@link #scratchOffset} on that were asked for. They start as zeros, and belong to this algorithm alone unless it
     * asked to share them.
     */
    Region scratch();

    /**
     * Returns where this algorithm's memory starts in {@link #scratch}. It is the same on all members, and a multiple
     * of 128.
     */
    long scratchOffset();

    /**
     * Makes more symmetric host memory, for what only some programs need. It starts as zeros, and lasts as long as the
     * team. Collective: all members must call it in the factory or in the same {@link Algorithm#run}, with the same size.
     */
    default Region createScratch(long bytes) {
        throw new UnsupportedOperationException("this context makes no scratch memory");
    }

    /**
     * Returns every member's bytes, in the members' order. Collective, like {@link #createScratch}. It is slow, and meant for
     * setting up.
     */
    default List<byte[]> allGather(byte[] mine) {
        throw new UnsupportedOperationException("this context has no all-gather");
    }

    /**
     * Divides the team into subgroups, as in {@code subgroup(group()::numaOf)}. Collective, like {@link #createScratch}.
     * A subgroup lasts as long as the team, and algorithms that divide the team alike share it.
     *
     * <p>This algorithm may itself be selected on a smaller subgroup, and divide that again. On a subgroup of all members
     * it is passed over, as are the algorithms whose subgroup calls have led to it.
     *
     * @param colorOf gives each member's color, and must give the same answers on all of them. Members of one color form
     *     a subgroup, and those with a negative color are in none.
     * @return this member's subgroup, or null if its color is negative
     * @throws org.oshmem.mca.McaException if this is an algorithm for device arrays
     */
    default @Nullable Subgroup subgroup(IntUnaryOperator colorOf) {
        throw new UnsupportedOperationException("this context makes no subgroups");
    }

    /**
     * Returns a fallback, for calls that this algorithm finds it cannot serve. The fallback runs the next algorithm in
     * the order of preference for the call's size, among those that are stream-ordered if this one is, and blocking
     * otherwise. A call that is not symmetric passes over those that are not {@linkplain Candidate#forAnySpans for any
     * spans}. If there is none, the job fails. For any one call, either all members must use the fallback or none.
     *
     * <p>Ask for it in the factory. A team makes its fallbacks only if some algorithm does that, or else in the first call
     * that uses one, which then waits for all members.
     */
    Algorithm next();

    /**
     * Returns the PE's GPU.
     *
     * @throws org.oshmem.mca.McaException unless this is an algorithm for device arrays
     */
    default Gpu gpu() {
        return gpuTeam().gpu();
    }

    /**
     * Returns the sequence of the team's collectives on the GPU, as {@link Candidate#withSetUp} has left it.
     *
     * @throws org.oshmem.mca.McaException unless this is an algorithm for device arrays
     */
    default GpuTeam gpuTeam() {
        throw new UnsupportedOperationException("this context has no team on the GPU");
    }
}
