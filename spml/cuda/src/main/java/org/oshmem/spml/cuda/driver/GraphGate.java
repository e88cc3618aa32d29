package org.oshmem.spml.cuda.driver;

import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;

/**
 * Decides when CUDA graphs may be instantiated or destroyed, and host memory registered or unregistered. In those calls the driver may wait for every running
 * kernel, which would deadlock if one of them is waiting for the PE that made the call. So the gate opens only while no
 * stream of the context has work that may wait for a peer.
 */
public final class GraphGate {
    private static final int HELD = -1;

    /** The number of streams that may have such work, or {@link #HELD} while a step runs inside the gate. */
    private final AtomicInteger busy = new AtomicInteger();

    private final Queue<Long> retired = new ConcurrentLinkedQueue<>();
    private final AtomicBoolean hasReserve = new AtomicBoolean();

    /** If no stream is busy, runs the step while new launches are held back. Otherwise does nothing. */
    public synchronized void ifQuiet(Runnable step) {
        if (busy.compareAndSet(0, HELD)) {
            try {
                for (Long executable = retired.poll(); executable != null; executable = retired.poll()) {
                    Driver.check(Driver.cuGraphExecDestroy(executable), "cuGraphExecDestroy");
                }
                step.run();
            } finally {
                busy.set(0);
            }
        }
    }

    /** Destroys an instantiated graph now, or the next time that the gate opens. */
    public void retire(long executable) {
        retired.add(executable);
        ifQuiet(() -> {});
    }

    /** True for the first caller alone, which is to grow the driver's pools of memory for graphs. */
    public boolean claimReserve() {
        return !hasReserve.getAndSet(true);
    }

    @SuppressWarnings("ThreadPriorityCheck") // yielding is for speed; nothing relies on it
    private void enter() {
        for (int count = busy.get(); count == HELD || !busy.compareAndSet(count, count + 1); count = busy.get()) {
            Thread.yield();
        }
    }

    /**
     * Tracks whether one stream is busy: from the start of a launch until a query finds the stream idle. A query counts
     * only if it began after every launch had returned, since it might otherwise have missed one.
     */
    public final class StreamActivity {
        private long begun;
        private long ended;
        private boolean isBusy;

        public synchronized void begin() {
            if (!isBusy) {
                enter();
                isBusy = true;
            }
            begun++;
        }

        public synchronized void end() {
            ended++;
        }

        /**
         * Call this before asking the driver whether the stream is idle, and pass the result to {@link #wasIdleAfter}.
         */
        public synchronized long mark() {
            return ended;
        }

        public synchronized void wasIdleAfter(long mark) {
            if (mark == begun) {
                leave();
            }
        }

        public synchronized void leave() {
            if (isBusy) {
                isBusy = false;
                busy.decrementAndGet();
            }
        }
    }
}
