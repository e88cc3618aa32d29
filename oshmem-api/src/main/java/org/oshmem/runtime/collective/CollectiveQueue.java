package org.oshmem.runtime.collective;

import static java.util.Objects.requireNonNull;

import java.util.LinkedHashSet;
import java.util.Set;
import java.util.concurrent.Executor;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import org.oshmem.JobFailedException;
import org.oshmem.Request;
import org.oshmem.ShmemException;
import org.oshmem.runtime.health.Errors;
import org.oshmem.runtime.health.Health;
import org.oshmem.runtime.stall.CallSite;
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

    /** The calls that threw without failing the job, and whose requests have not yet told the program. */
    private final Set<Pending> unseen = new LinkedHashSet<>();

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

    /**
     * Queues a blocking call whose arguments have been checked.
     *
     * @param needsPeersCounts whether it makes further checks once it knows the other members' counts. They can fail
     *     when nobody is listening, so the program's line is kept for {@link #takeUnseenError}.
     */
    public synchronized Request submit(String name, boolean needsPeersCounts, Runnable call) {
        if (executor == null) {
            executor = new ThreadPoolExecutor(
                    0, 1, 200, TimeUnit.MILLISECONDS, new LinkedBlockingQueue<>(), QueueThread::new);
        }
        Pending pending = new Pending(name, needsPeersCounts ? new Throwable() : null, call);
        last = pending;
        if (unfinished++ == 0) {
            waits.countBusyQueue(1);
        }
        try {
            executor.execute(pending);
        } catch (OutOfMemoryError noThread) {
            throw health.failBecauseOf(noThread); // the call is queued, and all later ones would wait for it
        }
        return pending;
    }

    /** Returns an exception for the errors that no request has thrown, and forgets them; or null if there are none. */
    public synchronized @Nullable ShmemException takeUnseenError() {
        if (unseen.isEmpty()) {
            return null;
        }
        Pending first = unseen.iterator().next();
        int more = unseen.size() - 1;
        unseen.clear();
        Throwable cause = requireNonNull(first.thrown);
        return new ShmemException(
                Errors.at("close", health) + "the non-blocking " + first.name
                        + CallSite.of(requireNonNull(first.origin).getStackTrace())
                                .line()
                        + " failed, and its request was never awaited"
                        + (more == 0 ? "" : ", like " + more + " more") + ": " + cause.getMessage(),
                cause);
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
        private final String name;
        private final @Nullable Throwable origin;
        private @Nullable Runnable call;
        private @Nullable RuntimeException thrown;

        /**
         * The volatile write in {@link #run} publishes the call's results and {@link #thrown}; it pairs with the reads
         * in {@link #test} and {@link #awaitQuietly}.
         */
        private volatile boolean done;

        Pending(String name, @Nullable Throwable origin, Runnable call) {
            this.name = name;
            this.origin = origin;
            this.call = call;
        }

        @Override
        public void run() {
            try {
                requireNonNull(call).run();
            } catch (RuntimeException | Error e) {
                if (origin != null && isOnEveryMember(e)) {
                    thrown = (RuntimeException) e;
                    synchronized (CollectiveQueue.this) {
                        unseen.add(this);
                    }
                } else {
                    thrown = health.failBecauseOf(e); // the members cannot finish the call without this one
                }
            } finally {
                call = null;
                done = true;
                countFinished();
            }
        }

        /**
         * Whether it comes from the checks that the members make together, which leave the team usable: a dest is too
         * short or overlaps its source, or there is no memory for pipes. This member's own arguments have passed their
         * checks, and can since only have been freed, which throws another exception.
         */
        private static boolean isOnEveryMember(Throwable e) {
            return e instanceof IndexOutOfBoundsException
                    || e instanceof IllegalArgumentException
                    || (e instanceof ShmemException && !(e instanceof JobFailedException));
        }

        @Override
        public boolean test() {
            boolean finished = done;
            if (finished && thrown != null) {
                throw reveal(thrown);
            }
            return finished;
        }

        /** Records that the program has been told of the error, so that closing does not throw it again. */
        private RuntimeException reveal(RuntimeException error) {
            synchronized (CollectiveQueue.this) {
                unseen.remove(this);
            }
            return error instanceof JobFailedException ? health.failBecauseOf(error) : error;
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
