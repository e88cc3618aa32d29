package org.oshmem.runtime.collective;

import java.util.Arrays;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;
import org.oshmem.runtime.waiting.Backoff;
import org.oshmem.runtime.waiting.QueueThread;

/**
 * Advances the non-blocking collectives of all a PE's teams. A thread that waits for one does that itself. Otherwise the
 * engine's one thread does, which exists only while such calls are being made.
 */
public final class ProgressEngine {
    /** How long the thread sleeps while it is not needed. Waking it for each small call would cost more than the call. */
    private static final long NAP_NANOS = 1_000_000;

    private static final long YIELD_NANOS = 10_000_000;
    private static final long LINGER_NANOS = 200_000_000;

    private final Backoff backoff;

    /** Those that have had calls lately. It is replaced under the lock, and read without. */
    @SuppressWarnings("VolatileArrayField")
    private volatile CollectiveQueue[] queues = {};

    private volatile @Nullable Thread thread;

    /** Whether the program has advanced the calls since the thread last did. Races on it do no harm. */
    private boolean wasHelped;

    public ProgressEngine(Backoff backoff) {
        this.backoff = backoff;
    }

    /** Starts to advance a queue, until it {@linkplain CollectiveQueue#retiresIfIdle retires}. */
    synchronized void add(CollectiveQueue queue) {
        CollectiveQueue[] more = Arrays.copyOf(queues, queues.length + 1);
        more[queues.length] = queue;
        queues = more;
        if (thread == null) {
            Thread started = new QueueThread(this::drive);
            started.setName("oshmem-progress");
            started.start();
            thread = started;
        }
    }

    /** For a call that peers are waiting for, while the program does something else. */
    void wake() {
        wasHelped = false;
        LockSupport.unpark(thread);
    }

    /** For the program's thread, while it waits or tests. Returns whether anything moved. */
    boolean help() {
        wasHelped = true;
        boolean moved = false;
        for (CollectiveQueue queue : queues) {
            moved |= queue.advance();
        }
        return moved;
    }

    void pollTransports() {
        boolean _ = backoff.progress();
    }

    @SuppressWarnings("ThreadPriorityCheck") // the program may need this core
    private void drive() {
        long movedNanos = System.nanoTime();
        long sweptNanos = movedNanos;
        while (true) {
            boolean moved = false;
            boolean isNeeded = false;
            for (CollectiveQueue queue : queues) {
                moved |= queue.advanceAndWatch();
                isNeeded |= queue.hasCallsInSteps();
            }
            long now = System.nanoTime();
            movedNanos = moved || !isNeeded ? now : movedNanos;
            if (now - sweptNanos >= LINGER_NANOS) {
                sweptNanos = now;
                if (endsAfterSweep()) {
                    return;
                }
            }
            if (!isNeeded || wasHelped) {
                wasHelped = false;
                LockSupport.parkNanos(NAP_NANOS); // the two may share a core
            } else if (now - movedNanos >= YIELD_NANOS) {
                LockSupport.parkNanos(Math.min((now - movedNanos) / 64, NAP_NANOS));
            } else if (!moved) {
                Thread.yield();
            }
        }
    }

    /** Drops the queues that have had no call since the last sweep. */
    private synchronized boolean endsAfterSweep() {
        try {
            queues = Arrays.stream(queues)
                    .filter(queue -> !queue.retiresIfIdle())
                    .toArray(CollectiveQueue[]::new);
        } catch (OutOfMemoryError _) {
            // They stay until the heap has room again. One that is then added a second time does no harm.
        }
        if (queues.length == 0) {
            thread = null;
        }
        return queues.length == 0;
    }
}
