package org.oshmem.scoll.sm;

import java.lang.foreign.MemorySegment;
import java.util.stream.IntStream;
import org.oshmem.spi.AlgorithmContext;
import org.oshmem.spi.Segments;
import org.oshmem.spi.Waiter;

/**
 * Mailboxes for exchanges in which every member receives from every other. A box is a flag with the data right behind
 * it, so a small message arrives in the same cache line as its flag.
 *
 * <p>A member can be at most one exchange ahead of another, so exchanges alternate between two banks of boxes and need
 * no acknowledgement.
 */
final class Mailboxes {
    static final long WORD = Long.BYTES;

    private static final long WORD_BOX = 2 * Long.BYTES;

    /**
     * How the boxes are laid out. The main cost is storing to cache lines that other cores hold, so each layout
     * minimizes such stores for its kind of exchange.
     */
    private enum Layout {
        /**
         * The one-word boxes of a team of two share a cache line, so fetching it to write also brings the peer's word.
         */
        SHARED_LINE,
        /** A sender's one-word boxes for all receivers lie side by side in its own memory. */
        ROW,
        /** A sender has one box, which all read. */
        ONE_PER_SENDER,
        /** Each sender has separate cache lines in each receiver's memory. */
        ONE_PER_PAIR
    }

    /** The messages of an exchange: the most bytes in one, and whether a member sends the same to all. */
    record Shape(int nPes, long capacity, boolean isSameForAll) {
        private Layout layout() {
            if (nPes <= 2) {
                return capacity <= WORD ? Layout.SHARED_LINE : Layout.ONE_PER_PAIR;
            }
            return isSameForAll ? Layout.ONE_PER_SENDER : capacity <= WORD ? Layout.ROW : Layout.ONE_PER_PAIR;
        }

        private long bankBytes() {
            return switch (layout()) {
                case SHARED_LINE -> WORD_BOX;
                case ROW -> roundUpToLines(nPes * WORD_BOX);
                case ONE_PER_SENDER, ONE_PER_PAIR -> roundUpToLines(Long.BYTES + capacity);
            };
        }

        long scratchBytes() {
            return switch (layout()) {
                case SHARED_LINE -> Segments.FLAG_SPACING;
                case ROW, ONE_PER_SENDER -> 2 * bankBytes();
                case ONE_PER_PAIR -> 2 * bankBytes() * nPes;
            };
        }

        private MemorySegment box(AlgorithmContext context, int sender, int receiver) {
            return switch (layout()) {
                case SHARED_LINE -> Peers.scratch(context, 0).asSlice(2L * sender * WORD_BOX);
                case ROW -> Peers.scratch(context, sender).asSlice(receiver * WORD_BOX);
                case ONE_PER_SENDER -> Peers.scratch(context, sender);
                case ONE_PER_PAIR -> Peers.scratch(context, receiver).asSlice(2L * sender * bankBytes());
            };
        }
    }

    /** The members to post to. If all read the same box, this lists only one of them. */
    final int[] receivers;

    private final MemorySegment[] outgoing;
    private final MemorySegment[] incoming;
    private final Waiter waiter;
    private final int me;
    private final long bankBytes;
    private long bank;

    Mailboxes(AlgorithmContext context, Shape shape) {
        int n = shape.nPes();
        this.me = context.group().myPe();
        this.waiter = context.waiter();
        this.bankBytes = shape.bankBytes();
        this.receivers = IntStream.range(1, shape.layout() == Layout.ONE_PER_SENDER ? 2 : n)
                .map(step -> (me + step) % n)
                .toArray();
        this.outgoing = new MemorySegment[n];
        this.incoming = new MemorySegment[n];
        for (int pe = 0; pe < n; pe++) {
            outgoing[pe] = shape.box(context, me, pe);
            incoming[pe] = shape.box(context, pe, me);
        }
    }

    static long roundUpToLines(long bytes) {
        return Math.ceilDiv(bytes, Segments.FLAG_SPACING) * Segments.FLAG_SPACING;
    }

    /** Switches to the other bank, and returns the offset of the data within each box. */
    long nextExchange() {
        bank = bankBytes - bank;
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

    /**
     * Waits for every other member's post. Write to dest only after this, so that mismatched calls leave it unchanged.
     */
    void awaitAll(long stamp) {
        for (int sender = Peers.next(me, incoming.length); sender != me; sender = Peers.next(sender, incoming.length)) {
            waiter.awaitEqual(incoming[sender], bank, stamp, sender);
        }
    }
}
