package org.oshmem.spml.cuda.driver;

import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.StampedLock;
import java.util.function.LongSupplier;

/**
 * Keeps two streams from getting one hardware queue, where a kernel that waits would keep its peer from starting.
 *
 * <p>A stream keeps its queue until that is the least recently used one, and another stream needs one. Two threads
 * that launch at the same moment can both be given it. So a stream that may have lost its queue goes into the driver
 * alone. The others go together, which is up to three times as fast.
 */
public final class LaunchTurns {
    /** Less than it takes to use all the other queues, and more than sixteen streams take to launch one by one. */
    static final long KEPT_NANOS = 100_000;

    /** The one ahead may be blocked in the driver, until work runs that is still to be enqueued. */
    static final long PATIENCE_NANOS = 200_000_000;

    public static final long NO_TURN = 0;

    /** The sanitizer patches a kernel inside its first launch. */
    private static final long SANITIZED_PATIENCE_NANOS = 10_000_000_000L;

    private final LongSupplier clock;
    private final boolean isSanitized;

    /** Only tried: a thread that slept on it would wake too late for its next launch to count as recent. */
    private final StampedLock lock = new StampedLock();

    private final AtomicInteger waitingToBeAlone = new AtomicInteger();

    /** @param isSanitized under compute-sanitizer, which hangs less often if no query meets a launch */
    LaunchTurns(LongSupplier nanoClock, boolean isSanitized) {
        this.clock = nanoClock;
        this.isSanitized = isSanitized;
    }

    static LaunchTurns forThisProcess() {
        return new LaunchTurns(
                System::nanoTime,
                System.getenv().keySet().stream().anyMatch(name -> name.startsWith("NV_SANITIZER_INJECTION")));
    }

    @SuppressWarnings("ThreadPriorityCheck") // yielding is for speed; nothing relies on it
    private long acquire(boolean alone) {
        long turn = tryAcquire(alone);
        if (turn == NO_TURN) {
            long start = clock.getAsLong(), patience = isSanitized ? SANITIZED_PATIENCE_NANOS : PATIENCE_NANOS;
            while ((turn = tryAcquire(alone)) == NO_TURN && clock.getAsLong() - start < patience) {
                Thread.yield();
            }
        }
        return turn;
    }

    private long tryAcquire(boolean alone) {
        return alone ? lock.tryWriteLock() : waitingToBeAlone.get() == 0 ? lock.tryReadLock() : NO_TURN;
    }

    /** One driver stream's part. */
    public final class Seat {
        private volatile long kernelAt = clock.getAsLong() - KEPT_NANOS;

        /** Other work may go to a copy engine's queue, and so does not keep the kernels' one. */
        private volatile long workAt = kernelAt;

        /** Comes before the driver is given work. Returns what {@link #leave} takes. */
        public long enter(boolean isKernel) {
            long turn = acquire(false);
            long now = clock.getAsLong();
            if (turn != NO_TURN && (isSanitized || now - (isKernel ? kernelAt : workAt) >= KEPT_NANOS)) {
                waitingToBeAlone.incrementAndGet();
                lock.unlockRead(turn);
                turn = acquire(true);
                waitingToBeAlone.decrementAndGet();
                now = clock.getAsLong();
            }
            workAt = now;
            if (isKernel) {
                kernelAt = now;
            }
            return turn;
        }

        /** Comes before the driver is asked whether work has finished. Returns what {@link #leave} takes. */
        public long enterToAsk() {
            return isSanitized ? acquire(false) : NO_TURN;
        }

        public void leave(long turn) {
            if (turn != NO_TURN) {
                lock.unlock(turn);
            }
        }
    }
}
