package org.oshmem.runtime.access;

import java.lang.foreign.MemorySegment;
import org.jspecify.annotations.Nullable;
import org.oshmem.MemorySpace;
import org.oshmem.jvm.OutOfLine;
import org.oshmem.runtime.health.Errors;
import org.oshmem.runtime.health.Health;
import org.oshmem.runtime.memory.LongArray;
import org.oshmem.runtime.monitor.Monitors;
import org.oshmem.runtime.transport.Router;
import org.oshmem.runtime.waiting.Backoff;
import org.oshmem.runtime.waiting.PeerWaiter;
import org.oshmem.runtime.waiting.WaitKind;
import org.oshmem.spi.AtomicOp;
import org.oshmem.spi.Segments;
import org.oshmem.spi.Waiter;
import org.oshmem.spi.Words;

/**
 * Queue locks (Mellor-Crummey and Scott, 1991), in which each PE waits on its own memory and the PEs get the lock in
 * the order of their requests.
 *
 * <p>A lock's {@code long} is used as two ints. The first is the <em>tail</em>, the last PE in the queue; only the copy
 * on the lock's home PE is used. The second is each PE's own <em>node</em> in the queue: whether it is queued, whether
 * it has been granted the lock, and which PE is next. PE numbers are stored plus one, so that a zeroed word is a free
 * lock.
 *
 * <p>Every access is an atomic. The one that passes the lock on, or frees it, releases the holder's writes; it pairs
 * with the atomic by which the next holder finds that it has the lock.
 */
public final class Locks {
    private static final int QUEUED = 1 << 30;
    private static final int GRANTED = 1 << 29;
    private static final int NEXT = GRANTED - 1;

    private final ContextCore context;
    private final Health health;
    private final CompletionGuard guard;
    private final @Nullable Monitors monitors;
    private final PeerWaiter waiter;
    private final Backoff backoff;

    /** A router of its own, which monitors do not watch, so that they see a lock as one call and not as its atomics. */
    private final Router spml;

    private final int myPe;

    public Locks(ContextCore defaultContext, CompletionGuard guard, Backoff backoff, @Nullable Monitors monitors) {
        this.context = defaultContext;
        this.health = defaultContext.health;
        this.guard = guard;
        this.backoff = backoff;
        this.monitors = monitors;
        this.waiter = new PeerWaiter(backoff, defaultContext.members, WaitKind.PEER, () -> "a lock");
        this.spml = new Router(defaultContext.routes, defaultContext.members);
        this.myPe = health.myPe();
    }

    @OutOfLine
    private int atomic(AtomicOp op, LongArray locks, long offset, int operand, int expected, int target) {
        MemorySegment peer = locks.atomicPeers[target];
        return (int)
                (peer != null
                        ? Segments.atomic(op, peer, offset, Integer.BYTES, operand, expected)
                        : spml.fetchAtomic(op, locks.region, offset, Integer.BYTES, operand, expected, target));
    }

    private int atomicOnTail(AtomicOp op, LongArray locks, long index, int operand, int expected) {
        int home = (int) ((locks.heapAddress() / Long.BYTES + index) % context.members.size());
        return atomic(op, locks, locks.at(index), operand, expected, home);
    }

    private int atomicOnNode(AtomicOp op, LongArray locks, long index, int operand, int target) {
        return atomic(op, locks, locks.at(index) + Integer.BYTES, operand, 0, target);
    }

    private int myNode(LongArray locks, long index) {
        return atomicOnNode(AtomicOp.FETCH, locks, index, 0, myPe);
    }

    /** Marks this PE's node as queued. Returns false if this PE holds the lock or waits for it already. */
    private boolean claimNode(String call, LongArray locks, long index) {
        guard.checkAccess(call, Waiter.ANY_PE);
        locks.hostWords(call, health, index);
        return atomicOnNode(AtomicOp.COMPARE_SWAP, locks, index, QUEUED, myPe) == 0;
    }

    public void set(LongArray locks, long index) {
        long start = monitors == null ? 0 : System.nanoTime();
        int predecessor = acquire(locks, index);
        if (monitors != null) {
            monitors.report("lock", start, predecessor, 0, MemorySpace.HOST);
        }
    }

    /** Returns the PE that passed the lock on, or -1 if it was free. */
    @OutOfLine
    private int acquire(LongArray locks, long index) {
        if (!claimNode("setLock", locks, index)) {
            throw new IllegalStateException(Errors.at("setLock", health)
                    + "this PE holds or awaits the lock already, or its word did not start as zero");
        }
        int predecessor = atomicOnTail(AtomicOp.SWAP, locks, index, myPe + 1, 0) - 1;
        if (predecessor < 0) {
            atomicOnNode(AtomicOp.OR, locks, index, GRANTED, myPe);
            return predecessor;
        }
        atomicOnNode(AtomicOp.OR, locks, index, myPe + 1, predecessor);
        int _ = awaitInNode(locks, index, GRANTED, predecessor);
        return predecessor;
    }

    /** Waits until this PE's node has any of some bits, and returns it. */
    @OutOfLine
    private int awaitInNode(LongArray locks, long index, int bits, int awaited) {
        Words words = locks.wordsFor(index);
        int at = locks.firstWord + (int) index;
        long state = Waiter.START;
        while (true) {
            long before = words == null ? 0 : words.getAcquire(at); // only a hint: the atomic below decides
            int node = myNode(locks, index);
            if ((node & bits) != 0) {
                return node;
            }
            // A short wait is spent in the loop that other waits share.
            if (words == null || state != Waiter.START || !waiter.awaitChangeBriefly(words, at, before, awaited)) {
                backoff.watch(state, locks.elements, index * Long.BYTES, Long.BYTES);
                state = waiter.idle(state, awaited);
            }
        }
    }

    public boolean test(LongArray locks, long index) {
        if (!claimNode("testLock", locks, index)) {
            return false;
        }
        boolean taken = atomicOnTail(AtomicOp.COMPARE_SWAP, locks, index, myPe + 1, 0) == 0;
        atomicOnNode(taken ? AtomicOp.OR : AtomicOp.SWAP, locks, index, taken ? GRANTED : 0, myPe);
        return taken;
    }

    @OutOfLine
    public void clear(LongArray locks, long index) {
        health.check("clearLock");
        locks.hostWords("clearLock", health, index);
        int node = myNode(locks, index);
        if ((node & GRANTED) == 0) {
            throw new IllegalStateException(Errors.at("clearLock", health) + "this PE does not hold the lock");
        }
        context.quiet();
        if ((node & NEXT) == 0 && atomicOnTail(AtomicOp.COMPARE_SWAP, locks, index, 0, myPe + 1) != myPe + 1) {
            // Another PE has made itself the tail, but may not yet have written its number into this PE's node.
            node = awaitInNode(locks, index, NEXT, Waiter.ANY_PE);
        }
        atomicOnNode(AtomicOp.SWAP, locks, index, 0, myPe);
        if ((node & NEXT) != 0) {
            atomicOnNode(AtomicOp.OR, locks, index, GRANTED, (node & NEXT) - 1);
        }
    }
}
