package org.oshmem.runtime;

import static java.lang.foreign.ValueLayout.JAVA_LONG;

import org.jspecify.annotations.Nullable;
import org.oshmem.spi.AtomicOp;
import org.oshmem.spi.Region;
import org.oshmem.spi.Segments;
import org.oshmem.spi.Spml;
import org.oshmem.spi.Waiter;

/**
 * The runtime's own traffic on a team, whatever scoll components there are: votes, small all-gathers and the status
 * board. Used only inside a collective call, whose stamp the votes carry.
 */
final class TeamControl extends BlobExchange {
    /** Where {@link Stragglers.Progress} keeps its word. */
    static final long FINISHED = StatusBoard.BYTES;

    private static final long BLOB = FINISHED + Segments.FLAG_SPACING;
    private static final long FLAGS = BLOB + BlobExchange.BYTES;

    private final CollectiveCall call;
    private final StatusBoard board;
    private final TeamWaiter waiter;
    private long votes;

    TeamControl(Members members, long teamId, Region region, Spml spml, CollectiveCall call, Pe.Foundation foundation) {
        super(members, teamId, region, BLOB, spml);
        this.call = call;
        this.board = new StatusBoard(region, spml);
        this.waiter = new TeamWaiter(members, teamId, call, board, foundation.health(), foundation.backoff());
    }

    /** The memory that it takes, from the start of the region. */
    static long bytes(int size) {
        int rounds = Integer.SIZE - Integer.numberOfLeadingZeros(size);
        return FLAGS + 2L * rounds * Segments.FLAG_SPACING;
    }

    StatusBoard board() {
        return board;
    }

    TeamWaiter waiter() {
        return waiter;
    }

    @Override
    void barrier() {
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
