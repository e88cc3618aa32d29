package org.oshmem.chaos;

import java.util.Comparator;
import java.util.HashMap;
import java.util.Map;
import java.util.PriorityQueue;
import java.util.concurrent.locks.LockSupport;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.LongSupplier;
import org.oshmem.spi.Spml;

/**
 * The operations that one context holds back. Each gets a time when it is due, and they go in that order; so a fence
 * only has to make later operations due no sooner than the earlier ones to the same PE.
 */
final class Backlog {
    private static final int MAX_OPERATIONS = 1024;
    private static final long MAX_BYTES = 16 << 20;

    private record Held(long due, long number, long fences, long bytes, Runnable delivery) {}

    /** The word that a post sets. */
    record Flag(int pe, int region, long offset) {}

    private final Spml transport;
    private final long origin = System.nanoTime();
    private final ReentrantLock lock = new ReentrantLock();
    private final PriorityQueue<Held> held =
            new PriorityQueue<>(Comparator.comparingLong(Held::due).thenComparingLong(Held::number));

    /** By PE: when the last operation is due, and the last before the latest fence. */
    private final long[] lastDue;

    private final long[] fencedDue;
    private final Map<Flag, Long> lastPostDue = new HashMap<>();
    private long horizon;
    private long issued;
    private long heldBytes;
    private long fences;
    private long fencesOfLastDelivered;

    Backlog(Spml transport, int nPes) {
        this.transport = transport;
        this.lastDue = new long[nPes];
        this.fencedDue = new long[nPes];
    }

    private long now() {
        return System.nanoTime() - origin;
    }

    private void locked(Runnable action) {
        underLock(() -> {
            action.run();
            return 0;
        });
    }

    private long underLock(LongSupplier action) {
        lock.lock();
        try {
            return action.getAsLong();
        } finally {
            lock.unlock();
        }
    }

    /** Holds a put or an atomic, which keeps {@code bytes} of memory. */
    void holdWrite(int pe, long delay, long bytes, Runnable delivery) {
        locked(() -> write(pe, now() + delay, bytes, delivery));
    }

    /** Posts to one flag keep their order, or an old value could be the last. */
    void holdPost(Flag flag, long delay, long bytes, Runnable delivery) {
        locked(() -> write(flag.pe(), lastPostDue.merge(flag, now() + delay, Math::max), bytes, delivery));
    }

    /** No fence orders a read. */
    void holdRead(long delay, Runnable delivery) {
        locked(() -> hold(now() + delay, 0, delivery));
    }

    private void write(int pe, long wanted, long bytes, Runnable delivery) {
        long due = Math.max(wanted, fencedDue[pe]);
        lastDue[pe] = Math.max(lastDue[pe], due);
        hold(due, bytes, delivery);
    }

    private void hold(long due, long bytes, Runnable delivery) {
        held.add(new Held(due, issued++, fences, bytes, delivery));
        heldBytes += bytes;
        horizon = Math.max(horizon, due);
        deliverUpTo(now());
    }

    void fence() {
        locked(() -> {
            fences++;
            System.arraycopy(lastDue, 0, fencedDue, 0, lastDue.length);
        });
    }

    /** Returns when an operation on {@code pe} that cannot be held may go without passing a fence. */
    void awaitFenced(int pe) {
        await(() -> fencedDue[pe]);
        locked(() -> passFences(fences));
    }

    /** It takes its time, since a flag that is followed by a quiet must still be able to overtake its data. */
    void awaitAll() {
        await(() -> horizon);
    }

    private void await(LongSupplier time) {
        long until = underLock(time);
        for (long pause; (pause = underLock(() -> pauseBefore(until))) != 0; ) {
            LockSupport.parkNanos(pause);
        }
    }

    /** Delivers what is due, and returns how long it is until the next operation up to {@code time}; 0 if there is none. */
    private long pauseBefore(long time) {
        deliverUpTo(now());
        return held.isEmpty() || held.element().due() > time || isDelivering()
                ? 0
                : Math.max(1, held.element().due() - now());
    }

    /** Returns how many it delivered. It never waits for the lock, whose holder may be waiting for this thread's context. */
    int tryDeliverDue() {
        if (!lock.tryLock()) {
            return 0;
        }
        try {
            int delivered = deliverUpTo(now());
            return delivered == 0 ? 0 : delivered + transport.progress();
        } finally {
            lock.unlock();
        }
    }

    void deliverAll() {
        locked(() -> deliverUpTo(Long.MAX_VALUE));
    }

    void discard() {
        locked(() -> {
            held.clear();
            heldBytes = 0;
        });
    }

    /** A transport that waits inside a delivery drives every context, and so comes back here. */
    private boolean isDelivering() {
        return lock.getHoldCount() > 1;
    }

    private int deliverUpTo(long time) {
        int delivered = 0;
        while (!held.isEmpty()
                && !isDelivering()
                && (held.element().due() <= time || held.size() > MAX_OPERATIONS || heldBytes > MAX_BYTES)) {
            Held next = held.remove();
            heldBytes -= next.bytes();
            passFences(next.fences());
            next.delivery().run();
            delivered++;
        }
        if (delivered > 0 && held.isEmpty()) {
            lastPostDue.clear();
        }
        return delivered;
    }

    /** The transport below may reorder too. */
    private void passFences(long fencesBefore) {
        if (fencesBefore != fencesOfLastDelivered) {
            fencesOfLastDelivered = fencesBefore;
            transport.fence();
        }
    }
}
