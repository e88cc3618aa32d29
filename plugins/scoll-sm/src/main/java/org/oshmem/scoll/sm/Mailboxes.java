package org.oshmem.scoll.sm;

import org.oshmem.spi.AlgorithmContext;
import org.oshmem.spi.Call;
import org.oshmem.spi.NonBlockingAlgorithm;
import org.oshmem.spi.Segments;
import org.oshmem.spi.Waiter;
import org.oshmem.spi.Words;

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
            if (nPes <= 2 && capacity <= WORD) {
                return Layout.SHARED_LINE;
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
                case SHARED_LINE -> 2L * Segments.FLAG_SPACING;
                case ROW, ONE_PER_SENDER -> 2 * bankBytes();
                case ONE_PER_PAIR -> 2 * bankBytes() * nPes;
            };
        }

        private Words box(AlgorithmContext context, int sender, int receiver) {
            return switch (layout()) {
                case SHARED_LINE ->
                    sender == receiver && !isSameForAll
                            ? Peers.scratch(context, sender, Segments.FLAG_SPACING)
                            : Peers.scratch(context, 0, 2L * sender * WORD_BOX);
                case ROW -> Peers.scratch(context, sender, receiver * WORD_BOX);
                case ONE_PER_SENDER -> Peers.scratch(context, sender, 0);
                case ONE_PER_PAIR -> Peers.scratch(context, receiver, 2L * sender * bankBytes());
            };
        }
    }

    /** The box from each member, this one included. */
    final Words[] incoming;

    /** The members to post to, with this one last. If all read the same box, this is the only one. */
    final int[] receivers;

    /** The box to each of the {@link #receivers}. */
    final Words[] outgoing;

    private final int me;

    private final Waiter waiter;
    private final int bankWords;
    private int bank;

    Mailboxes(AlgorithmContext context, Shape shape) {
        int n = shape.nPes();
        this.me = context.group().myPe();
        this.waiter = context.waiter();
        this.bankWords = (int) (shape.bankBytes() / Long.BYTES);
        this.incoming = new Words[n];
        for (int pe = 0; pe < n; pe++) {
            incoming[pe] = shape.box(context, pe, me);
        }

        this.receivers = new int[shape.isSameForAll() ? 1 : n];
        this.outgoing = new Words[receivers.length];
        for (int i = 0; i < receivers.length; i++) {
            receivers[i] = shape.isSameForAll() ? me : (me + 1 + i) % n;
            outgoing[i] = shape.box(context, me, receivers[i]);
        }
    }

    static long roundUpToLines(long bytes) {
        return Math.ceilDiv(bytes, Segments.FLAG_SPACING) * Segments.FLAG_SPACING;
    }

    /** Switches to the other bank, and returns the index of the data within each box. */
    int nextExchange() {
        bank = bankWords - bank;
        return bank + 1;
    }

    /** The index of the current exchange's data within each box. */
    int data() {
        return bank + 1;
    }

    /**
     * Begins an exchange, and sends each member a block of the call's source.
     *
     * @param step the distance between the members' blocks, or 0 if all get the same
     */
    void send(Call call, long step, long bytes) {
        int data = nextExchange();
        for (int i = 0; i < outgoing.length; i++) {
            call.readSource(receivers[i] * step, outgoing[i], data, bytes);
            post(outgoing[i], call.stamp());
        }
    }

    /** Release publishes the data; pairs with the acquire in {@link #awaitAll}. */
    void post(Words box, long stamp) {
        box.setRelease(bank, stamp);
    }

    /**
     * Waits for every other member's post. Write to dest only after this, so that mismatched calls leave it unchanged.
     */
    void awaitAll(long stamp) {
        for (int sender = Peers.next(me, incoming.length); sender != me; sender = Peers.next(sender, incoming.length)) {
            waiter.awaitEqual(incoming[sender], bank, stamp, sender);
        }
    }

    /** {@link #awaitAll} without the wait: returns a member whose post has not come, or {@link NonBlockingAlgorithm#DONE}. */
    int awaited(long stamp) {
        for (int sender = Peers.next(me, incoming.length); sender != me; sender = Peers.next(sender, incoming.length)) {
            if (incoming[sender].getAcquire(bank) != stamp) { // pairs with the release in post()
                return sender;
            }
        }
        return NonBlockingAlgorithm.DONE;
    }
}
