package org.oshmem.scoll.sm;

import java.lang.foreign.MemorySegment;
import org.oshmem.spi.AlgorithmContext;
import org.oshmem.spi.Group;
import org.oshmem.spi.Segments;
import org.oshmem.spi.Waiter;

/**
 * A mailbox for each ordered pair of members: a flag, and the data right behind it, so that a small message arrives
 * with its flag.
 *
 * <p>For exchanges in which everyone hears from everyone. A member can then be only one exchange ahead, so two banks
 * take turns and no acknowledgement is needed.
 *
 * <p>For messages of one word, a pair's four boxes share a cache line. The transfer that lets a member write its
 * message then also brings it the other's.
 */
final class Mailboxes {
    static final long WORD = Long.BYTES;

    private static final long WORD_BOX = 2 * Long.BYTES;

    private final MemorySegment[] outgoing;
    private final MemorySegment[] incoming;
    private final Waiter waiter;
    private final int me;
    private final long boxBytes;
    private long bank;

    Mailboxes(AlgorithmContext context, long capacity) {
        this.me = context.group().myPe();
        this.waiter = context.waiter();
        this.boxBytes = boxBytes(capacity);
        this.outgoing = new MemorySegment[context.group().nPes()];
        this.incoming = new MemorySegment[outgoing.length];
        for (int pe = 0; pe < outgoing.length; pe++) {
            outgoing[pe] = bothBanks(context, me, pe);
            incoming[pe] = bothBanks(context, pe, me);
        }
    }

    private MemorySegment bothBanks(AlgorithmContext context, int sender, int receiver) {
        if (boxBytes != WORD_BOX) {
            return Peers.scratch(context, receiver).asSlice(2L * sender * boxBytes, 2 * boxBytes);
        }
        long line = (long) Math.max(sender, receiver) * Segments.FLAG_SPACING;
        return Peers.scratch(context, Math.min(sender, receiver))
                .asSlice(line + (sender < receiver ? 0 : 2 * WORD_BOX), 2 * WORD_BOX);
    }

    static long boxBytes(long capacity) {
        return capacity <= WORD
                ? WORD_BOX
                : Math.ceilDiv(Long.BYTES + capacity, Segments.FLAG_SPACING) * Segments.FLAG_SPACING;
    }

    static long scratchBytes(Group group, long capacity) {
        return group.nPes() * Math.max(Segments.FLAG_SPACING, 2 * boxBytes(capacity));
    }

    /** Starts the next exchange, and returns where its data lie in each box. */
    long turn() {
        bank = boxBytes - bank;
        return bank + Long.BYTES;
    }

    MemorySegment to(int receiver) {
        return outgoing[receiver];
    }

    MemorySegment from(int sender) {
        return incoming[sender];
    }

    /** Release publishes the data; pairs with the acquire in {@link #awaitAll}. */
    void post(int receiver, long stamp) {
        Segments.setRelease(outgoing[receiver], bank, stamp);
    }

    /** Waits for every other member. Unpack only after this, so that calls which differ change nothing. */
    void awaitAll(long stamp) {
        for (int sender = Peers.next(me, incoming.length); sender != me; sender = Peers.next(sender, incoming.length)) {
            waiter.awaitEqual(incoming[sender], bank, stamp, sender);
        }
    }
}
