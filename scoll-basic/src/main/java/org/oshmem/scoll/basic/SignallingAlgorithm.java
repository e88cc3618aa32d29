package org.oshmem.scoll.basic;

import org.oshmem.spi.Algorithm;
import org.oshmem.spi.AlgorithmContext;
import org.oshmem.spi.AtomicOp;
import org.oshmem.spi.Group;
import org.oshmem.spi.Region;
import org.oshmem.spi.Segments;
import org.oshmem.spi.Spml;
import org.oshmem.spi.Waiter;

/**
 * The base of algorithms that synchronize by signals between pairs of members. Each {@link #await} consumes one
 * {@link #signal} from that peer. Signals are counters that only grow, so nothing is reset, and a peer may be any
 * number of signals ahead.
 *
 * <p>Subclasses mostly read from their peers. A member signals when its data are ready, and neither returns nor
 * overwrites them until the reader signals that it has finished.
 */
abstract class SignallingAlgorithm implements Algorithm {
    final Spml spml;
    final Region scratch;
    final Waiter waiter;
    final int me;
    final int n;

    /**
     * The largest power of two that is at most {@link #n}. In algorithms that need a power of two, member
     * {@code powerOfTwo + i} takes part through member {@code i}.
     */
    final int powerOfTwo;

    /** The offset of the counters in scratch memory: one for each sender, then one that all senders share. */
    private final long counters;

    private final long[] consumed;

    SignallingAlgorithm(AlgorithmContext context) {
        this.spml = context.spml();
        this.scratch = context.scratch();
        this.waiter = context.waiter();
        this.me = context.group().myPe();
        this.n = context.group().nPes();
        this.powerOfTwo = Integer.highestOneBit(n);
        this.counters = context.scratchOffset();
        this.consumed = new long[n + 1];
    }

    static long scratchBytes(Group group) {
        return Math.ceilDiv((group.nPes() + 1L) * Long.BYTES, Segments.FLAG_SPACING) * Segments.FLAG_SPACING;
    }

    private void add(int counter, int peer) {
        // Orders earlier puts and stores before the signal; pairs with the acquire load of the wait in consume().
        spml.fence();
        spml.postAtomic(AtomicOp.ADD, scratch, counters + (long) counter * Long.BYTES, Long.BYTES, 1, peer);
    }

    private void consume(int counter, int signals, int peer) {
        consumed[counter] += signals;
        waiter.awaitAtLeast(scratch.segment(), counters + (long) counter * Long.BYTES, consumed[counter], peer);
    }

    final void signal(int peer) {
        add(me, peer);
    }

    final void await(int peer) {
        consume(peer, 1, peer);
    }

    /** Signals the peer, then waits for a signal from it. */
    final void signalAndAwait(int peer) {
        signal(peer);
        await(peer);
    }

    final void signalOthers() {
        for (int step = 1; step < n; step++) {
            signal((me + step) % n);
        }
    }

    /**
     * Increments the shared counter on {@code root}. A member must not do so again until {@code root} has signalled it.
     */
    final void incrementSharedCounter(int root) {
        add(n, root);
    }

    /** Waits until every other member has incremented this member's shared counter. */
    final void awaitSharedCounter() {
        consume(n, n - 1, Waiter.ANY_PE);
    }

    /**
     * The width of the subtree under member r ({@code relativeRank}) of a binomial tree with root 0. The subtree is
     * members r to {@code r + span - 1}, as far as they exist. The children of r are {@code r + d} for each power of
     * two d below the span, and its parent is {@code r - span}.
     */
    final int span(int relativeRank) {
        return relativeRank == 0 ? 2 * powerOfTwo : Integer.lowestOneBit(relativeRank);
    }
}
