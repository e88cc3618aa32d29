package org.oshmem.scoll.sm;

import java.lang.foreign.MemorySegment;
import org.oshmem.spi.AlgorithmContext;
import org.oshmem.spi.Call;
import org.oshmem.spi.Group;
import org.oshmem.spi.Segments;
import org.oshmem.spi.Waiter;

/**
 * A mailbox for each ordered pair of members: a flag, and the data right behind it, so that a small message arrives
 * with its flag in one cache line.
 *
 * <p>For exchanges in which everyone hears from everyone. A member can then be only one exchange ahead, so two banks
 * take turns and no acknowledgement is needed.
 */
final class Mailboxes {
    private final MemorySegment[] scratch;
    private final Waiter waiter;
    private final int me;
    private final long boxBytes;
    private long bank;

    Mailboxes(AlgorithmContext context, long capacity) {
        this.scratch = Peers.scratch(context);
        this.waiter = context.waiter();
        this.me = context.group().myPe();
        this.boxBytes = boxBytes(capacity);
    }

    private static long boxBytes(long capacity) {
        return Math.ceilDiv(Long.BYTES + capacity, Segments.FLAG_SPACING) * Segments.FLAG_SPACING;
    }

    static long scratchBytes(Group group, long capacity) {
        return 2L * group.nPes() * boxBytes(capacity);
    }

    /** Starts the next exchange. */
    void turn() {
        bank = boxBytes - bank;
    }

    /** The memory that holds the mailboxes for messages to {@code pe}. */
    MemorySegment at(int pe) {
        return scratch[pe];
    }

    /** Where the data from {@code sender} lie, on any member. */
    long data(int sender) {
        return 2 * sender * boxBytes + bank + Long.BYTES;
    }

    /** Release publishes the data; pairs with the acquire in {@link #await}. */
    void post(int pe, Call call) {
        Segments.setRelease(scratch[pe], data(me) - Long.BYTES, call.stamp());
    }

    void await(int sender, Call call) {
        waiter.awaitEqual(scratch[me], data(sender) - Long.BYTES, call.stamp(), sender);
    }
}
