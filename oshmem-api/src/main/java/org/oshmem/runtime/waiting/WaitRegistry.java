package org.oshmem.runtime.waiting;

import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.oshmem.spi.Waiter;

/** Where a PE's threads and its stall detector meet: the threads list their long waits, and the detector reads them. */
public final class WaitRegistry {
    /** A wait that has not been checked for this long is taken to have ended. That decides reports, never a proof. */
    private static final long STALE_NANOS = 600_000_000;

    private final Set<WaitRecord> listed = ConcurrentHashMap.newKeySet();
    private final AtomicInteger busyQueues = new AtomicInteger();
    private final AtomicLong flushesAsked = new AtomicLong();
    private final AtomicLong flushesDone = new AtomicLong();

    /** A wait in the bootstrap. Its thread is blocked there, so it cannot count its checks. */
    private volatile @Nullable WaitRecord gathering;

    private volatile @Nullable Lookout lookout;

    /** From now on, waits may sleep until they are woken. */
    public void use(Lookout jobs) {
        lookout = jobs;
    }

    public @Nullable Lookout lookout() {
        return lookout;
    }

    public void add(WaitRecord wait) {
        listed.add(wait);
        Lookout known = lookout;
        if (known != null) {
            known.endDoze();
        }
    }

    /** Wakes a thread that sleeps in a wait, so that it soon checks its condition a few times. */
    public void rouse() {
        Lookout known = lookout;
        if (known != null) {
            known.rouse();
        }
    }

    public void remove(WaitRecord wait) {
        listed.remove(wait);
    }

    /** The waits that seem to be going on, longest first. */
    public List<WaitRecord> current(long nowNanos) {
        WaitRecord gather = gathering;
        if (gather != null) {
            gather.checked(nowNanos);
        } else if (listed.isEmpty()) {
            return List.of();
        }
        List<WaitRecord> waits = new ArrayList<>();
        for (Iterator<WaitRecord> all = listed.iterator(); all.hasNext(); ) {
            WaitRecord wait = all.next();
            wait.keepCurrent(nowNanos);
            if (!wait.thread.isAlive()) {
                all.remove();
            } else if (nowNanos - wait.checkedNanos() <= STALE_NANOS) {
                insert(waits, wait);
            }
        }
        if (gather != null) {
            insert(waits, gather);
        }
        return waits;
    }

    /** Not a sort with a comparator: this runs even while the heap is full, when linking a lambda could spoil a class. */
    private static void insert(List<WaitRecord> waits, WaitRecord wait) {
        int place = 0;
        while (place < waits.size() && waits.get(place).startNanos - wait.startNanos <= 0) {
            place++;
        }
        waits.add(place, wait);
    }

    /** Runs an all-gather of the bootstrap, so that timeouts and reports cover it. */
    public <R> R gather(Supplier<R> inBootstrap) {
        gathering = new WaitRecord(WaitKind.OTHER, null, Waiter.ANY_PE, List.of(), System.nanoTime());
        try {
            return inBootstrap.get();
        } finally {
            gathering = null;
        }
    }

    public boolean isGathering() {
        return gathering != null;
    }

    /** A team's queue of non-blocking collectives has got work (1), or has run out of it (-1). */
    public void countBusyQueue(int change) {
        busyQueues.addAndGet(change);
    }

    /** How many threads are running non-blocking collectives for this PE. */
    public int busyQueues() {
        return busyQueues.get();
    }

    /**
     * Asks for everything that this PE has sent to be delivered, and returns a test of whether it has been. A waiting
     * thread does the work, because it can block for ever, and the detector must stay free to time the job out.
     */
    public BooleanSupplier askForFlush() {
        long ticket = flushesAsked.incrementAndGet();
        rouse();
        return () -> flushesDone.get() >= ticket;
    }

    /** For a thread in a long wait: flushes if {@link #askForFlush} has been called since the last flush. */
    public void flushIfAsked(Backoff.Traffic traffic) {
        long ticket = flushesAsked.get();
        if (ticket > flushesDone.get()) {
            traffic.flush();
            flushesDone.accumulateAndGet(ticket, Math::max);
        }
    }
}
