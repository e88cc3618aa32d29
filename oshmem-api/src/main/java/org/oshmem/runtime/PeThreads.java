package org.oshmem.runtime;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicReferenceArray;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.oshmem.JobFailedException;
import org.oshmem.runtime.bootstrap.ThreadJob;
import org.oshmem.runtime.health.Failure;
import org.oshmem.runtime.util.Log;

/** Starts a thread for each PE of a {@link ThreadJob}, waits for all to end, and throws if the job failed. */
final class PeThreads {
    static final int MAX_PES = 4096;

    /** After a failure, how long the PEs get to end by themselves before they are interrupted. */
    private static final Duration TIME_TO_NOTICE_FAILURE = Duration.ofMillis(200);

    private static final Duration TIME_TO_END_AFTER_INTERRUPT = Duration.ofSeconds(3);

    private final int size;
    private final Map<String, String> parameters;
    private final ThreadJob job;
    private final AtomicReferenceArray<@Nullable Throwable> thrown;
    private final CountDownLatch running;
    private volatile boolean hasInterrupted;

    PeThreads(int size, Map<String, String> parameters) {
        this.parameters = parameters;
        this.size = size;
        this.job = new ThreadJob(size, false);
        this.thrown = new AtomicReferenceArray<>(size);
        this.running = new CountDownLatch(size);
    }

    void run(Consumer<PeSlot> main) {
        job.register(Thread.currentThread(), ThreadJob.STARTER);
        List<Thread> threads = new ArrayList<>();
        for (int rank = 0; rank < size; rank++) {
            int me = rank;
            Thread thread = new Thread(() -> runPe(me, main), "oshmem-pe-" + me);
            // A PE that ignores a failure must not keep the JVM alive.
            thread.setDaemon(true);
            job.register(thread, me);
            threads.add(thread);
            try {
                thread.start();
            } catch (OutOfMemoryError e) {
                job.abort(me, "PE " + me + " could not be started: " + e.getMessage());
                running.countDown();
            }
        }
        await(threads);
        Failure failure = job.failure();
        JobFailedException exit = job.globalExit();
        if (exit != null) {
            if (exit.exitStatus().orElseThrow() != 0) {
                throw exit;
            }
        } else if (failure != null) {
            throw failure.toException(thrown.get(failure.culprit()));
        }
    }

    private void runPe(int rank, Consumer<PeSlot> main) {
        PeSlot slot = new PeSlot(job.member(rank), parameters);
        try {
            main.accept(slot);
            if (slot.openPe() != null) {
                job.abort(rank, "PE " + rank + " ended without closing its Shmem");
            }
        } catch (Throwable e) {
            Throwable original = e instanceof JobFailedException && e.getCause() != null ? e.getCause() : e;
            boolean isCausedByFailure = original instanceof JobFailedException
                    || (hasInterrupted && original instanceof InterruptedException);
            thrown.set(rank, isCausedByFailure ? null : original);
            job.abort(rank, Failure.thrownBy(rank, original).reason());
        } finally {
            RuntimeShmem abandoned = slot.openPe();
            if (abandoned != null) {
                abandoned.lifecycle.release();
            }
            slot.clear();
            job.ended(rank);
            running.countDown();
        }
    }

    private void await(List<Thread> threads) {
        boolean interrupted = false;
        try {
            boolean done = false;
            while (!done && job.failure() == null) {
                done = running.await(50, TimeUnit.MILLISECONDS);
            }
        } catch (InterruptedException e) {
            interrupted = true;
            job.abort(0, "the thread that called Shmem.run was interrupted");
        }
        try {
            if (!running.await(TIME_TO_NOTICE_FAILURE.toMillis(), TimeUnit.MILLISECONDS)) {
                hasInterrupted = true;
                threads.forEach(Thread::interrupt);
                if (!running.await(TIME_TO_END_AFTER_INTERRUPT.toMillis(), TimeUnit.MILLISECONDS)) {
                    Log.warn(running.getCount() + " PEs of a failed job ignore the interrupt and are still running");
                }
            }
        } catch (InterruptedException e) {
            interrupted = true;
        }
        if (interrupted) {
            Thread.currentThread().interrupt();
        }
    }
}
