package org.oshmem.runtime.collective;

import static java.util.Objects.requireNonNull;

import java.util.concurrent.Executor;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import org.oshmem.Request;
import org.oshmem.runtime.health.Health;
import org.oshmem.runtime.waiting.Backoff;
import org.oshmem.runtime.waiting.QueueThread;
import org.oshmem.runtime.waiting.WaitKind;
import org.oshmem.runtime.waiting.WaitRegistry;
import org.oshmem.runtime.waiting.WaitSubject;
import org.oshmem.spi.Waiter;

/**
 * Runs a team's non-blocking collectives one at a time, in the order of their calls. Its thread starts when there is
 * work, and ends soon after the queue is empty.
 */
public final class CollectiveQueue {
    private final Health health;
    private final WaitRegistry waits;
    private final Waiter waiter;
    private @Nullable Executor executor;
    private int unfinished;
    private volatile @Nullable Pending last;

    CollectiveQueue(Health health, Backoff backoff, WaitRegistry waits) {
        this.health = health;
        this.waits = waits;
        this.waiter = backoff.waiter(new WaitSubject() {
            @Override
            public String describe() {
                return "a non-blocking collective";
            }

            @Override
            public WaitKind kind() {
                return WaitKind.OWN_QUEUE;
            }
        });
    }

    public synchronized Request submit(Runnable call) {
        if (executor == null) {
            executor = new ThreadPoolExecutor(
                    0, 1, 200, TimeUnit.MILLISECONDS, new LinkedBlockingQueue<>(), QueueThread::new);
        }
        Pending pending = new Pending(call);
        last = pending;
        if (unfinished++ == 0) {
            waits.countBusyQueue(1);
        }
        executor.execute(pending);
        return pending;
    }

    private synchronized void countFinished() {
        if (--unfinished == 0) {
            waits.countBusyQueue(-1);
        }
    }

    /**
     * Waits for the non-blocking calls that have been submitted, so that a blocking call on the team comes after them.
     * It returns at once on the queue's own thread, which is running one of them.
     */
    public void awaitEarlierCalls() {
        Pending pending = last;
        if (pending != null && !pending.done && !(Thread.currentThread() instanceof QueueThread)) {
            pending.awaitQuietly();
        }
    }

    private final class Pending implements Request, Runnable {
        private @Nullable Runnable call;
        private @Nullable RuntimeException thrown;

        /**
         * The volatile write in {@link #run} publishes the call's results and {@link #thrown}; it pairs with the reads
         * in {@link #test} and {@link #awaitQuietly}.
         */
        private volatile boolean done;

        Pending(Runnable call) {
            this.call = call;
        }

        @Override
        public void run() {
            try {
                requireNonNull(call).run();
            } catch (IndexOutOfBoundsException onEveryMember) {
                // An alltoallv throws this on all members if a dest is too short. The team stays usable, so the job
                // need not fail.
                thrown = onEveryMember;
            } catch (RuntimeException | Error e) {
                thrown = health.failBecauseOf(e);
            } finally {
                call = null;
                done = true;
                countFinished();
            }
        }

        @Override
        public boolean test() {
            boolean finished = done;
            if (finished && thrown != null) {
                throw thrown;
            }
            return finished;
        }

        @Override
        public void await() {
            for (long state = Waiter.START; !test(); ) {
                state = waiter.idle(state, Waiter.ANY_PE);
            }
        }

        /** Waits without throwing the call's exception, which is left for whoever holds the request. */
        void awaitQuietly() {
            for (long state = Waiter.START; !done; ) {
                state = waiter.idle(state, Waiter.ANY_PE);
            }
        }
    }
}
