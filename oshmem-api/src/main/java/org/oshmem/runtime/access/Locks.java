package org.oshmem.runtime.access;

import org.jspecify.annotations.Nullable;
import org.oshmem.MemorySpace;
import org.oshmem.runtime.health.Errors;
import org.oshmem.runtime.health.Health;
import org.oshmem.runtime.memory.LongArray;
import org.oshmem.runtime.monitor.Monitors;
import org.oshmem.runtime.transport.Router;
import org.oshmem.runtime.waiting.Backoff;
import org.oshmem.runtime.waiting.PeerWaiter;
import org.oshmem.runtime.waiting.WaitKind;
import org.oshmem.spi.AtomicOp;
import org.oshmem.spi.Waiter;

/**
 * Queue locks (Mellor-Crummey and Scott, 1991), so that each PE waits on its own memory and is served in turn.
 *
 * <p>A lock's word is two ints. The first, on one home PE, is the last PE in the queue. The second, on each PE, is its
 * place in the queue. PEs are stored plus one, so zero is a free lock. Every access is an atomic, which both releases
 * the holder's writes and acquires them for the next.
 */
public final class Locks {
    private static final int QUEUED = 1 << 30;
    private static final int GRANTED = 1 << 29;
    private static final int NEXT = GRANTED - 1;

    private final ContextCore context;
    private final Health health;
    private final CompletionGuard guard;
    private final @Nullable Monitors monitors;
    private final Waiter waiter;

    /** Not the context's own, so that monitors see a lock as one call and not as its atomics. */
    private final Router spml;

    private final int myPe;

    public Locks(ContextCore defaultContext, CompletionGuard guard, Backoff backoff, @Nullable Monitors monitors) {
        this.context = defaultContext;
        this.health = defaultContext.health;
        this.guard = guard;
        this.monitors = monitors;
        this.waiter = new PeerWaiter(backoff, defaultContext.members, WaitKind.PEER, () -> "a lock");
        this.spml = new Router(defaultContext.routes, defaultContext.members);
        this.myPe = health.myPe();
    }

    private int atomic(AtomicOp op, LongArray locks, long offset, int operand, int expected, int target) {
        return (int) spml.fetchAtomic(op, locks.region, offset, Integer.BYTES, operand, expected, target);
    }

    private int onTail(AtomicOp op, LongArray locks, long index, int operand, int expected) {
        int home = (int) ((locks.heapAddress() / Long.BYTES + index) % context.members.size());
        return atomic(op, locks, locks.at(index), operand, expected, home);
    }

    private int onPlace(AtomicOp op, LongArray locks, long index, int operand, int target) {
        return atomic(op, locks, locks.at(index) + Integer.BYTES, operand, 0, target);
    }

    private int myPlace(LongArray locks, long index) {
        return onPlace(AtomicOp.FETCH, locks, index, 0, myPe);
    }

    /** False if this PE holds the lock or waits for it. */
    private boolean takePlace(String call, LongArray locks, long index) {
        guard.checkAccess(call, Waiter.ANY_PE);
        locks.hostWords(call, health, index);
        return onPlace(AtomicOp.COMPARE_SWAP, locks, index, QUEUED, myPe) == 0;
    }

    public void set(LongArray locks, long index) {

        long start = monitors == null ? 0 : System.nanoTime();
        int ahead = acquire(locks, index);
        if (monitors != null) {
            monitors.report("lock", start, ahead, 0, MemorySpace.HOST);
        }
    }

    /** Returns the PE that passed the lock on, or -1 if it was free. */
    private int acquire(LongArray locks, long index) {
        if (!takePlace("setLock", locks, index)) {
            throw new IllegalStateException(Errors.at("setLock", health)
                    + "this PE holds or awaits the lock already, or its word did not start as zero");
        }
        int ahead = onTail(AtomicOp.SWAP, locks, index, myPe + 1, 0) - 1;
        if (ahead < 0) {
            onPlace(AtomicOp.OR, locks, index, GRANTED, myPe);
            return ahead;
        }
        onPlace(AtomicOp.OR, locks, index, myPe + 1, ahead);
        for (long state = Waiter.START; (myPlace(locks, index) & GRANTED) == 0; ) {
            state = waiter.idle(state, ahead);
        }
        return ahead;
    }

    public boolean test(LongArray locks, long index) {
        if (!takePlace("testLock", locks, index)) {
            return false;
        }
        boolean taken = onTail(AtomicOp.COMPARE_SWAP, locks, index, myPe + 1, 0) == 0;
        onPlace(taken ? AtomicOp.OR : AtomicOp.SWAP, locks, index, taken ? GRANTED : 0, myPe);
        return taken;
    }

    public void clear(LongArray locks, long index) {
        health.check("clearLock");
        locks.hostWords("clearLock", health, index);
        int place = myPlace(locks, index);
        if ((place & GRANTED) == 0) {
            throw new IllegalStateException(Errors.at("clearLock", health) + "this PE does not hold the lock");
        }
        context.quiet();
        if ((place & NEXT) == 0 && onTail(AtomicOp.COMPARE_SWAP, locks, index, 0, myPe + 1) != myPe + 1) {
            for (long state = Waiter.START; (place & NEXT) == 0; place = myPlace(locks, index)) {
                state = waiter.idle(state, Waiter.ANY_PE); // the next PE has joined the queue, and is about to say so
            }
        }
        onPlace(AtomicOp.SWAP, locks, index, 0, myPe);
        if ((place & NEXT) != 0) {
            onPlace(AtomicOp.OR, locks, index, GRANTED, (place & NEXT) - 1);
        }
    }
}
