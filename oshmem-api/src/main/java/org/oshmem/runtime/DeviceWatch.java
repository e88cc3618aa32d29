package org.oshmem.runtime;

import static java.util.Objects.requireNonNull;

import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;
import org.oshmem.spi.GpuKernels;
import org.oshmem.spi.Waiter;

/**
 * Fails the job for what kernels report: a fault, or a wait for a PE that has left. It has a thread of its own, because
 * the program may be waiting anywhere, even inside another library.
 */
final class DeviceWatch {
    private static final long PERIOD_NANOS = 100_000_000;

    private final Pe pe;
    private final Health health;
    private final @Nullable GpuKernels kernels;
    private final Thread thread;

    /** For each PE that a wait was for and that had left: in which look that was seen first. */
    private final Map<Integer, Long> leftAt = new HashMap<>();

    private volatile long lastOverdueNanos = System.nanoTime() - 10 * PERIOD_NANOS;
    private boolean stopped;

    DeviceWatch(Pe pe, @Nullable GpuKernels kernels) {
        this.pe = pe;
        this.health = pe.health();
        this.kernels = kernels;
        this.thread = new LibraryThread("oshmem-gpu-watch-" + pe.myPe(), this::run);
    }

    void start() {
        if (kernels != null) {
            thread.start();
        }
    }

    /** After this it touches no memory of the job. */
    synchronized void stop() {
        stopped = true;
        LockSupport.unpark(thread);
    }

    private void run() {
        for (long look = 0; look(look); look++) {
            LockSupport.parkNanos(PERIOD_NANOS);
        }
    }

    private synchronized boolean look(long look) {
        if (stopped || health.failure() != null) {
            return false;
        }
        try {
            reportFault();
            GpuKernels.Stuck stuck = requireNonNull(kernels).stuck();
            if (stuck != null) {
                examine(stuck, look);
            }
            return true;
        } catch (RuntimeException e) {
            if (!health.isClosed()) {
                health.failQuietly(pe.myPe(), Failure.thrownBy(pe.myPe(), e).reason());
            }
            return false;
        }
    }

    private void examine(GpuKernels.Stuck stuck, long look) {
        int peer = stuck.pe();
        if (stuck.isOverdue()) {
            lastOverdueNanos = System.nanoTime();
        }
        if (peer == Waiter.ANY_PE || !pe.world().control().board().hasLeft(peer)) {
            return;
        }
        // Two looks later, the wait has read its word since the peer's last write.
        if (look >= leftAt.computeIfAbsent(peer, _ -> look) + 2) {
            health.failQuietly(peer, TeamWaiter.leftText(peer, "job", pe.myPe(), "a kernel or stream"));
        }
    }

    void reportFault() {
        String fault = kernels == null ? null : kernels.fault();
        if (fault != null) {
            health.failQuietly(pe.myPe(), fault);
        }
    }

    /** Whether a wait on the GPU has just been seen that this PE's own work is not expected to end. */
    boolean seesOverdueWait() {
        return System.nanoTime() - lastOverdueNanos < 5 * PERIOD_NANOS;
    }
}
