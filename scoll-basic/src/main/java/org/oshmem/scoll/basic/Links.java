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
 * Signals between pairs of members, in order: each {@link #await} takes one {@link #signal} from that peer. They are
 * counters that only grow, so nothing is reset, and a peer may be any number of signals ahead.
 *
 * <p>The algorithms built on this mostly read from their peers. A member says when its data are ready, and does not
 * return, or reuse them, until the reader says that it is done.
 */
abstract class Links implements Algorithm {
    final Spml spml;
    final Region scratch;
    final Waiter waiter;
    final int me;
    final int n;

    /** The largest power of two up to {@link #n}. Member {@code core + i} is paired with member {@code i}. */
    final int core;

    /** One counter for each sender, and a last one that all share. */
    private final long counters;

    private final long[] taken;

    Links(AlgorithmContext context) {
        this.spml = context.spml();
        this.scratch = context.scratch();
        this.waiter = context.waiter();
        this.me = context.group().myPe();
        this.n = context.group().nPes();
        this.core = Integer.highestOneBit(n);
        this.counters = context.scratchOffset();
        this.taken = new long[n + 1];
    }

    static long scratchBytes(Group group) {
        return Math.ceilDiv((group.nPes() + 1L) * Long.BYTES, Segments.FLAG_SPACING) * Segments.FLAG_SPACING;
    }

    private void add(int counter, int peer) {
        spml.fence(); // what was put or stored before the signal; pairs with the acquire in the waiter
        spml.postAtomic(AtomicOp.ADD, scratch, counters + (long) counter * Long.BYTES, Long.BYTES, 1, peer);
    }

    private void take(int counter, int signals, int peer) {
        taken[counter] += signals;
        waiter.awaitAtLeast(scratch.segment(), counters + (long) counter * Long.BYTES, taken[counter], peer);
    }

    final void signal(int peer) {
        add(me, peer);
    }

    final void await(int peer) {
        take(peer, 1, peer);
    }

    /** Both say that they are here. */
    final void meet(int peer) {
        signal(peer);
        await(peer);
    }

    final void signalOthers() {
        for (int step = 1; step < n; step++) {
            signal((me + step) % n);
        }
    }

    /** Adds one to the shared counter of {@code root}. No member may do so again until that has signalled it. */
    final void countIn(int root) {
        add(n, root);
    }

    final void awaitCountOfOthers() {
        take(n, n - 1, Waiter.ANY_PE);
    }

    /**
     * In a binomial tree with root 0, the members {@code place} to {@code place + span - 1} form the subtree of
     * {@code place}. Its children are {@code place + d} for the powers of two below the span; its parent is
     * {@code place - span}.
     */
    final int span(int place) {
        return place == 0 ? 2 * core : Integer.lowestOneBit(place);
    }
}
