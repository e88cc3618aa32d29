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
 * The operations that one context is delaying. Each gets a due time, and they are delivered in that order. A fence
 * therefore only has to make later operations due no sooner than the earlier ones to the same PE.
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

    /** By PE, the latest due time of any write; {@code fencedDue} is its value at the most recent fence. */
    private final long[] lastDue;

    private final long[] fencedDue;
    private final Map<Flag, Long> lastPostDue = new HashMap<>();
    private long latestDue;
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

    /** Delays a put or an atomic. {@code bytes} counts towards the limit on delayed data. */
    void holdWrite(int pe, long delay, long bytes, Runnable delivery) {
        locked(() -> write(pe, now() + delay, bytes, delivery));
    }

    /** Delays a post. Posts to the same flag stay in order, or an older value could overwrite a newer one. */
    void holdPost(Flag flag, long delay, long bytes, Runnable delivery) {
        locked(() -> write(flag.pe(), lastPostDue.merge(flag, now() + delay, Math::max), bytes, delivery));
    }

    /** Delays a get. Fences do not order gets, so it may overtake any write. */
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
        latestDue = Math.max(latestDue, due);
        deliverUpTo(now());
    }

    void fence() {
        locked(() -> {
            fences++;
            System.arraycopy(lastDue, 0, fencedDue, 0, lastDue.length);
        });
    }

    /**
     * Waits until the writes to {@code pe} before the last fence are delivered. Call it before an operation that cannot
     * be queued, such as a fetching atomic, so that it does not overtake them.
     */
    void awaitFenced(int pe) {
        await(() -> fencedDue[pe]);
        locked(() -> forwardFences(fences));
    }

    /**
     * Waits until everything queued so far is delivered. It sits out the delays instead of flushing at once, so that a
     * flag can overtake its data even when a quiet follows it.
     */
    void awaitAll() {
        await(() -> latestDue);
    }

    private void await(LongSupplier time) {
        long until = underLock(time);
        for (long pause; (pause = underLock(() -> pauseBefore(until))) != 0; ) {
            LockSupport.parkNanos(pause);
        }
    }

    /**
     * Delivers what is due. Returns the nanoseconds until the next operation that is due by {@code time}, or 0 if there
     * is nothing to wait for.
     */
    private long pauseBefore(long time) {
        deliverUpTo(now());
        return held.isEmpty() || held.element().due() > time || isDelivering()
                ? 0
                : Math.max(1, held.element().due() - now());
    }

    /**
     * Delivers what is due, and returns a count of the work done. It only tries the lock, because the holder may be
     * waiting inside a delivery for this thread to make progress on its own context.
     */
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

    /**
     * Whether this is a re-entrant call: a transport that waits inside a delivery polls every context, this one
     * included.
     */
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
            forwardFences(next.fences());
            next.delivery().run();
            delivered++;
        }
        if (delivered > 0 && held.isEmpty()) {
            lastPostDue.clear();
        }
        return delivered;
    }

    /** Repeats the program's fence on the wrapped transport, which may reorder operations too. */
    private void forwardFences(long fencesBefore) {
        if (fencesBefore != fencesOfLastDelivered) {
            fencesOfLastDelivered = fencesBefore;
            transport.fence();
        }
    }
}
