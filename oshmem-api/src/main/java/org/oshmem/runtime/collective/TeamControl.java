package org.oshmem.runtime.collective;

import static java.lang.foreign.ValueLayout.JAVA_LONG;

import org.jspecify.annotations.Nullable;
import org.oshmem.runtime.access.CompletionGuard;
import org.oshmem.runtime.bootstrap.MemoryGather;
import org.oshmem.runtime.util.Hash;
import org.oshmem.runtime.util.Members;
import org.oshmem.spi.AtomicOp;
import org.oshmem.spi.Region;
import org.oshmem.spi.Segments;
import org.oshmem.spi.Spml;
import org.oshmem.spi.Waiter;

/**
 * The runtime's own traffic on a team, whatever scoll components there are: votes and small all-gathers. Used only inside a collective call, whose stamp the votes carry.
 */
public final class TeamControl extends MemoryGather {
    /** Where {@link CompletionGuard.Progress} keeps its word. */
    static final long FINISHED = 0;

    private static final long BLOB = FINISHED + Segments.FLAG_SPACING;
    private static final long FLAGS = BLOB + MemoryGather.BYTES;

    private final CollectiveCall call;
    private final Waiter waiter;
    private long votes;

    TeamControl(Members members, long teamId, Region region, Spml spml, CollectiveCall call, Waiter waiter) {
        super(members, teamId, region, BLOB, spml);
        this.call = call;
        this.waiter = waiter;
    }

    /** The memory that it takes, from the start of the region. */
    public static long bytes(int size) {
        int rounds = Integer.SIZE - Integer.numberOfLeadingZeros(size);
        return FLAGS + 2L * rounds * Segments.FLAG_SPACING;
    }

    @Override
    public void barrier() {
        anyOf(false);
    }

    /** A vote's flags carry the call's stamp, so it ends only among members that made the same call. */
    void compareCalls() {
        barrier();
    }

    /**
     * Whether any member says true: a dissemination barrier whose flags carry one bit. Two banks of flags alternate,
     * because a member can be one vote ahead.
     */
    @Override
    public boolean anyOf(boolean mine) {
        long stamp = Hash.of(call.stamp(), ++votes) << 1;
        long bit = mine ? 1 : 0;
        int size = members.size();
        long flag = FLAGS + (votes & 1) * Segments.FLAG_SPACING;
        spml.fence();
        for (long distance = 1; distance < size; distance *= 2, flag += 2 * Segments.FLAG_SPACING) {
            spml.postAtomic(
                    AtomicOp.SWAP, region, flag, Long.BYTES, stamp | bit, (int) ((members.myPe() + distance) % size));
            int sender = (int) ((members.myPe() - distance + size) % size);
            // Acquire pairs with the sender's atomic above, and so with all that it has heard of.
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
