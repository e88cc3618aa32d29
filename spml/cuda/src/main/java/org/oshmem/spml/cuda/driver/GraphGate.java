package org.oshmem.spml.cuda.driver;

import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;

/**
 * Says when a context's graphs may be instantiated or destroyed. The driver may then wait for every running kernel: for
 * ever, if one of those waits for the PE that is making the graph. So the gate opens only while no stream has such work.
 */
public final class GraphGate {
    private static final int HELD = -1;

    /** The streams that may have work that waits, or {@link #HELD}. */
    private final AtomicInteger busy = new AtomicInteger();

    private final Queue<Long> retired = new ConcurrentLinkedQueue<>();
    private final AtomicBoolean hasReserve = new AtomicBoolean();

    /** Runs the step, with all launches held back, unless some stream is busy. */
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

    /** Destroys it now, or the next time that the gate opens. */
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

    /** One stream's part. It is busy from the start of a launch until it is seen idle after the end of the last. */
    public final class Pass {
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

        /** Taken before the stream is asked whether it is idle. */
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
