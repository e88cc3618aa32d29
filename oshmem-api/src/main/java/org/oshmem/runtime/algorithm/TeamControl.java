package org.oshmem.runtime.algorithm;

import static java.lang.foreign.ValueLayout.JAVA_LONG;

import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;
import org.oshmem.runtime.bootstrap.MemoryGather;
import org.oshmem.runtime.util.Hash;
import org.oshmem.runtime.util.Members;
import org.oshmem.spi.AtomicOp;
import org.oshmem.spi.Region;
import org.oshmem.spi.Segments;
import org.oshmem.spi.Spml;
import org.oshmem.spi.Waiter;

/**
 * Votes and small all-gathers on a team, for the runtime's own use. They do not depend on any scoll component. They may
 * be used only inside a collective call, because their flags carry that call's stamp.
 */
public final class TeamControl extends MemoryGather {
    /** The offset of the word in which a team's member publishes the last call that it has finished. */
    public static final long FINISHED = 0;

    private static final long GATHER_DATA = FINISHED + Segments.FLAG_SPACING;
    private static final long FLAGS = GATHER_DATA + MemoryGather.BYTES;

    private final LongSupplier callStamp;
    private final Waiter waiter;
    private long votes;

    public TeamControl(Members members, long teamId, Region region, Spml spml, LongSupplier callStamp, Waiter waiter) {
        super(members, teamId, region, GATHER_DATA, spml);
        this.callStamp = callStamp;
        this.waiter = waiter;
    }

    /** Returns the bytes that it uses at the start of the region, for a team of that size. */
    public static long bytes(int size) {
        int rounds = Integer.SIZE - Integer.numberOfLeadingZeros(size);
        return FLAGS + 2L * rounds * Segments.FLAG_SPACING;
    }

    @Override
    public void barrier() {
        anyOf(false);
    }

    /**
     * Returns only if all members are making the same call. A barrier is enough for that, because its flags carry the
     * call's stamp.
     */
    public void compareCalls() {
        barrier();
    }

    /**
     * Returns whether any member passed true. It is a dissemination barrier (Hensgen, Finkel and Manber, 1988) in which
     * the lowest bit of each flag is the OR of the votes that its sender has seen. Two sets of flags alternate, because
     * a fast member may start the next vote before a slow one has read this vote's flag.
     */
    @Override
    public boolean anyOf(boolean mine) {
        long stamp = Hash.of(callStamp.getAsLong(), ++votes) << 1;
        long bit = mine ? 1 : 0;
        int size = members.size();
        long flag = FLAGS + (votes & 1) * Segments.FLAG_SPACING;
        spml.fence();
        for (long distance = 1; distance < size; distance *= 2, flag += 2 * Segments.FLAG_SPACING) {
            spml.postAtomic(
                    AtomicOp.SWAP, region, flag, Long.BYTES, stamp | bit, (int) ((members.myPe() + distance) % size));
            int sender = (int) ((members.myPe() - distance + size) % size);
            // Acquire pairs with the sender's postAtomic above. It makes visible what the sender wrote before the vote,
            // and what the members that it heard from in earlier rounds wrote.
            for (long state = Waiter.START; (Segments.getAcquire(region.segment(), flag) & ~1L) != stamp; ) {
                state = waiter.idle(state, sender);
            }
            bit |= region.segment().get(JAVA_LONG, flag) & 1;
        }
        spml.quiet();
        return bit != 0;
    }

    @Override
    public @Nullable String firstProblem(@Nullable String mine) {
        return anyOf(mine != null) ? super.firstProblem(mine) : null;
    }
}
