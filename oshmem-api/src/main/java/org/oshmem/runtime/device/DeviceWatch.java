package org.oshmem.runtime.device;

import static java.util.Objects.requireNonNull;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;
import org.oshmem.runtime.health.Health;
import org.oshmem.runtime.util.LibraryThread;
import org.oshmem.runtime.waiting.WaitKind;
import org.oshmem.runtime.waiting.WaitRecord;
import org.oshmem.runtime.waiting.WaitRegistry;
import org.oshmem.spi.GpuKernels;
import org.oshmem.spi.Waiter;

/**
 * Reads what kernels and streams report. A fault fails the job, and a long wait is listed for the stall detector. It
 * has a thread of its own, because the program may be waiting anywhere, even inside another library.
 */
final class DeviceWatch {
    private static final long PERIOD_NANOS = 100_000_000;

    /** An overdue wait that is reported after a longer gap than this is taken to be a new one. */
    private static final long MAX_GAP_NANOS = 5 * PERIOD_NANOS;

    private static final String WAITER = "a kernel or stream";

    private final Health health;
    private final WaitRegistry waits;
    private final @Nullable GpuKernels kernels;
    private final Carriers carriers;

    /** For each PE that the GPU has waited for: the record that stands for all those waits. */
    private final Map<Integer, WaitRecord> forPeers = new HashMap<>();

    private @Nullable WaitRecord overdue;
    private @Nullable Thread thread;
    private boolean stopped;

    DeviceWatch(Health health, WaitRegistry waits, @Nullable GpuKernels kernels, Carriers carriers) {
        this.carriers = carriers;
        this.health = health;
        this.waits = waits;
        this.kernels = kernels;
    }

    synchronized void start() {
        if (kernels != null) {
            thread = LibraryThread.startPolling("oshmem-gpu-watch-" + health.myPe(), PERIOD_NANOS, this::poll);
        }
    }

    /** After this it touches no memory of the job. */
    synchronized void stop() {
        stopped = true;
        LockSupport.unpark(thread);
    }

    private synchronized boolean poll() {
        if (stopped || health.failure() != null) {
            return false;
        }
        try {
            reportFault();
            carriers.reportFaults();
            GpuKernels.Stuck stuck = requireNonNull(kernels).stuck();
            if (stuck != null) {
                list(stuck, System.nanoTime());
            }
            long now = System.nanoTime();
            carriers.awaitedPes().forEach(pe -> listWaitFor(pe, now));
            return true;
        } catch (OutOfMemoryError e) {
            throw e; // startPolling tries again
        } catch (RuntimeException | Error e) {
            health.failQuietlyBecauseOf(e);
            return false;
        }
    }

    private void list(GpuKernels.Stuck stuck, long now) {
        if (stuck.pe() != Waiter.ANY_PE) {
            listWaitFor(stuck.pe(), now);
        }
        if (stuck.isOverdue()) {
            if (overdue != null && now - overdue.checkedNanos() > MAX_GAP_NANOS) {
                waits.remove(overdue);
                overdue = null;
            }
            if (overdue == null) {
                overdue = listed(WaitKind.GPU_WORD, Waiter.ANY_PE, now);
            }
            overdue.checked(now);
        }
    }

    private void listWaitFor(int pe, long now) {
        forPeers.computeIfAbsent(pe, _ -> listed(WaitKind.GPU_PEER, pe, now)).checked(now);
    }

    private WaitRecord listed(WaitKind kind, int pe, long now) {
        WaitRecord wait = new WaitRecord(kind, WAITER, pe, List.of(), now);
        waits.add(wait);
        return wait;
    }

    void reportFault() {
        String fault = kernels == null ? null : kernels.fault();
        if (fault != null) {
            health.failQuietly(health.myPe(), fault);
        }
    }
}
