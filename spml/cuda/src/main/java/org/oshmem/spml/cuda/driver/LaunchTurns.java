package org.oshmem.spml.cuda.driver;

import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.StampedLock;
import java.util.function.LongSupplier;

/**
 * Keeps the driver from giving two streams the same hardware queue, where a waiting kernel would keep its peer's kernel
 * from starting.
 *
 * <p>A stream keeps its queue until that is the least recently used one and another stream needs a queue. Two threads
 * that launch at the same moment can then both be given it. So launches take a read-write lock: a stream that has been
 * idle long enough to have lost its queue takes it exclusively, and all others share it, which is up to three times as
 * fast.
 */
public final class LaunchTurns {
    /**
     * How long after a launch a stream is taken to still have its queue. This is less than it takes to use all the
     * other queues, and more than sixteen streams take to launch one after the other.
     */
    static final long KEPT_NANOS = 100_000;

    /**
     * After this long a launch goes ahead without the lock. Its holder may be blocked in the driver until work runs
     * that this very launch is to enqueue.
     */
    static final long PATIENCE_NANOS = 200_000_000;

    public static final long NO_TURN = 0;

    /**
     * The same under compute-sanitizer, which instruments a kernel during its first launch, and takes long to do so.
     */
    private static final long SANITIZED_PATIENCE_NANOS = 10_000_000_000L;

    private final LongSupplier clock;
    private final boolean isSanitized;

    /**
     * Polled, never waited on: a thread that slept would wake so late that its stream would need the exclusive lock
     * again.
     */
    private final StampedLock lock = new StampedLock();

    private final AtomicInteger waitingToBeAlone = new AtomicInteger();

    /**
     * @param isSanitized whether compute-sanitizer is attached, which hangs less often if no query overlaps a launch
     */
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

    /** Takes the lock for one stream, and remembers when that stream was last given work. */
    public final class StreamTurns {
        private volatile long lastKernelAt = clock.getAsLong() - KEPT_NANOS;

        /**
         * When any work was last enqueued. Copies may use a copy engine's queue, so they do not renew the kernels' one.
         */
        private volatile long lastWorkAt = lastKernelAt;

        /** Call this before giving the driver work, and pass the result to {@link #leave}. */
        public long enter(boolean isKernel) {
            long turn = acquire(false);
            long now = clock.getAsLong();
            if (turn != NO_TURN && (isSanitized || now - (isKernel ? lastKernelAt : lastWorkAt) >= KEPT_NANOS)) {
                waitingToBeAlone.incrementAndGet();
                lock.unlockRead(turn);
                turn = acquire(true);
                waitingToBeAlone.decrementAndGet();
                now = clock.getAsLong();
            }
            lastWorkAt = now;
            if (isKernel) {
                lastKernelAt = now;
            }
            return turn;
        }

        /** Call this before asking the driver whether work has finished, and pass the result to {@link #leave}. */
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
