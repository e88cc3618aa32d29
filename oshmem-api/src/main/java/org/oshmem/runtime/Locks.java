package org.oshmem.runtime;

import org.oshmem.MemorySpace;
import org.oshmem.spi.AtomicOp;
import org.oshmem.spi.Waiter;

/**
 * Queue locks (Mellor-Crummey and Scott, 1991), so that each PE waits on its own memory and is served in turn.
 *
 * <p>A lock's word is two ints. The first, on one home PE, is the last PE in the queue. The second, on each PE, is its
 * place in the queue. PEs are stored plus one, so zero is a free lock. Every access is an atomic, which both releases
 * the holder's writes and acquires them for the next.
 */
final class Locks {
    private static final int QUEUED = 1 << 30;
    private static final int GRANTED = 1 << 29;
    private static final int NEXT = GRANTED - 1;

    private final Pe pe;
    private final Waiter waiter;
    private final Router spml;

    Locks(Pe pe) {
        this.pe = pe;
        this.spml = new Router(pe.channels, pe.members);
        this.waiter = new DepartureWatch(pe, pe.members, "a lock");
    }

    private int atomic(AtomicOp op, LongArray locks, long offset, int operand, int expected, int target) {
        return (int) spml.fetchAtomic(op, locks.region, offset, Integer.BYTES, operand, expected, target);
    }

    private int onTail(AtomicOp op, LongArray locks, long index, int operand, int expected) {
        int home = (int) ((locks.heapAddress() / Long.BYTES + index) % pe.nPes());
        return atomic(op, locks, locks.at(index), operand, expected, home);
    }

    private int onPlace(AtomicOp op, LongArray locks, long index, int operand, int target) {
        return atomic(op, locks, locks.at(index) + Integer.BYTES, operand, 0, target);
    }

    private int myPlace(LongArray locks, long index) {
        return onPlace(AtomicOp.FETCH, locks, index, 0, pe.myPe());
    }

    /** False if this PE holds the lock or waits for it. */
    private boolean takePlace(String call, LongArray locks, long index) {
        pe.health().checkAccess(call, Waiter.ANY_PE);
        locks.hostWords(call, pe.health(), index);
        return onPlace(AtomicOp.COMPARE_SWAP, locks, index, QUEUED, pe.myPe()) == 0;
    }

    void set(LongArray locks, long index) {
        Monitors monitors = pe.health().monitors;
        long start = monitors == null ? 0 : System.nanoTime();
        int ahead = acquire(locks, index);
        if (monitors != null) {
            monitors.report("lock", start, ahead, 0, MemorySpace.HOST);
        }
    }

    /** Returns the PE that passed the lock on, or -1 if it was free. */
    private int acquire(LongArray locks, long index) {
        if (!takePlace("setLock", locks, index)) {
            throw new IllegalStateException(Errors.at("setLock", pe.health())
                    + "this PE holds or awaits the lock already, or its word did not start as zero");
        }
        int ahead = onTail(AtomicOp.SWAP, locks, index, pe.myPe() + 1, 0) - 1;
        if (ahead < 0) {
            onPlace(AtomicOp.OR, locks, index, GRANTED, pe.myPe());
            return ahead;
        }
        onPlace(AtomicOp.OR, locks, index, pe.myPe() + 1, ahead);
        for (long state = Waiter.START; (myPlace(locks, index) & GRANTED) == 0; ) {
            state = waiter.idle(state, ahead);
        }
        return ahead;
    }

    boolean test(LongArray locks, long index) {
        if (!takePlace("testLock", locks, index)) {
            return false;
        }
        boolean taken = onTail(AtomicOp.COMPARE_SWAP, locks, index, pe.myPe() + 1, 0) == 0;
        onPlace(taken ? AtomicOp.OR : AtomicOp.SWAP, locks, index, taken ? GRANTED : 0, pe.myPe());
        return taken;
    }

    void clear(LongArray locks, long index) {
        pe.health().check("clearLock");
        locks.hostWords("clearLock", pe.health(), index);
        int place = myPlace(locks, index);
        if ((place & GRANTED) == 0) {
            throw new IllegalStateException(Errors.at("clearLock", pe.health()) + "this PE does not hold the lock");
        }
        pe.quiet();
        if ((place & NEXT) == 0 && onTail(AtomicOp.COMPARE_SWAP, locks, index, 0, pe.myPe() + 1) != pe.myPe() + 1) {
            for (long state = Waiter.START; (place & NEXT) == 0; place = myPlace(locks, index)) {
                state = waiter.idle(state, Waiter.ANY_PE); // the next PE has joined the queue, and is about to say so
            }
        }
        onPlace(AtomicOp.SWAP, locks, index, 0, pe.myPe());
        if ((place & NEXT) != 0) {
            onPlace(AtomicOp.OR, locks, index, GRANTED, (place & NEXT) - 1);
        }
    }
}
