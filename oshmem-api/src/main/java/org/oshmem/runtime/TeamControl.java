package org.oshmem.runtime;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.oshmem.spi.AtomicOp;
import org.oshmem.spi.Memory;
import org.oshmem.spi.Region;
import org.oshmem.spi.Segments;
import org.oshmem.spi.Spml;
import org.oshmem.spi.Waiter;

/**
 * The runtime's own traffic on a team, whatever scoll components there are: votes, small all-gathers and the status
 * board. Used only inside a collective call, whose stamp the votes carry.
 */
final class TeamControl implements Exchange {
    /** Where {@link Stragglers.Progress} keeps its word. */
    static final long FINISHED = StatusBoard.BYTES;

    private static final int BLOB_BYTES = 4096;
    private static final long BLOB_LENGTH = FINISHED + Segments.FLAG_SPACING;
    private static final long BLOB = BLOB_LENGTH + Long.BYTES;
    private static final long FLAGS = BLOB_LENGTH + BLOB_BYTES + Segments.FLAG_SPACING;

    private final Members members;
    private final Region region;
    private final Spml spml;
    private final CollectiveCall call;
    private final StatusBoard board;
    private final TeamWaiter waiter;
    private long votes;

    TeamControl(Members members, Region region, Spml spml, CollectiveCall call, Pe.Foundation foundation) {
        this.members = members;
        this.region = region;
        this.spml = spml;
        this.call = call;
        this.board = new StatusBoard(region, spml);
        this.waiter = new TeamWaiter(members, call, board, foundation.health(), foundation.backoff());
    }

    static long bytes(int size) {
        int rounds = Integer.SIZE - Integer.numberOfLeadingZeros(size);
        return Bytes.roundUp(FLAGS + 2L * rounds * Segments.FLAG_SPACING, Heap.PAGE);
    }

    StatusBoard board() {
        return board;
    }

    TeamWaiter waiter() {
        return waiter;
    }

    @Override
    public Members members() {
        return members;
    }

    void barrier() {
        anyOf(false);
    }

    /**
     * Whether any member says true: a dissemination barrier whose flags carry one bit. Two banks of flags alternate,
     * because a member can be one vote ahead.
     */
    boolean anyOf(boolean mine) {
        long stamp = Hash.of(call.stamp(), ++votes) << 1;
        long bit = mine ? 1 : 0;
        int size = members.size();
        long flag = FLAGS + (votes & 1) * Segments.FLAG_SPACING;
        spml.fence();
        for (long distance = 1; distance < size; distance *= 2, flag += 2 * Segments.FLAG_SPACING) {
            spml.postAtomic(
                    AtomicOp.SWAP, region, flag, Long.BYTES, stamp | bit, (int) ((members.myPe() + distance) % size));
            int sender = (int) ((members.myPe() - distance + size) % size);
            long seen;
            // Acquire pairs with the sender's atomic above, and so with all that it has heard of.
            for (long state = Waiter.START; ((seen = Segments.getAcquire(region.segment(), flag)) & ~1L) != stamp; ) {
                state = waiter.idle(state, sender);
            }
            bit |= seen & 1;
        }
        spml.quiet();
        return bit != 0;
    }

    @Override
    public List<byte[]> allGather(byte[] mine) {
        if (mine.length > BLOB_BYTES) {
            throw new IllegalArgumentException(mine.length + " bytes of set-up data; the limit is " + BLOB_BYTES);
        }
        region.segment().set(JAVA_LONG, BLOB_LENGTH, mine.length);
        MemorySegment.copy(mine, 0, region.segment(), JAVA_BYTE, BLOB, mine.length);
        barrier();
        List<byte[]> all = new ArrayList<>();
        long[] length = new long[1];
        for (int member = 0; member < members.size(); member++) {
            spml.get(Memory.of(MemorySegment.ofArray(length)), 0, region, BLOB_LENGTH, Long.BYTES, member);
            byte[] blob = new byte[(int) length[0]];
            spml.get(Memory.of(MemorySegment.ofArray(blob)), 0, region, BLOB, blob.length, member);
            all.add(blob);
        }
        barrier();
        return all;
    }

    @Override
    public @Nullable String firstProblem(@Nullable String mine) {
        return anyOf(mine != null) ? Exchange.super.firstProblem(mine) : null;
    }
}
