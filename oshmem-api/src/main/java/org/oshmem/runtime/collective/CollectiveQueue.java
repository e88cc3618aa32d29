package org.oshmem.runtime.collective;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.Executor;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.ReentrantLock;
import org.jspecify.annotations.Nullable;
import org.oshmem.JobFailedException;
import org.oshmem.Request;
import org.oshmem.ShmemException;
import org.oshmem.runtime.health.Health;
import org.oshmem.runtime.waiting.Backoff;
import org.oshmem.runtime.waiting.QueueThread;
import org.oshmem.runtime.waiting.WaitKind;
import org.oshmem.runtime.waiting.WaitRegistry;
import org.oshmem.runtime.waiting.WaitSubject;
import org.oshmem.spi.Waiter;

/**
 * A team's non-blocking collectives, which begin and end in the order of their calls. The {@link ProgressEngine} advances
 * those that go in steps. Any other runs alone on a thread of the team's, which ends soon after it has no more work.
 */
public final class CollectiveQueue {
    private final Health health;
    private final WaitRegistry waits;
    private final ProgressEngine engine;
    private final Waiter waiter;
    private final UnseenErrors unseen;
    private final Queue<Pending> waiting = new ConcurrentLinkedQueue<>();
    private volatile @Nullable Pending last;

    // Guarded by this.
    private int unfinished;
    private boolean isWithEngine;
    private boolean wasUsedSinceSweep;

    /** Held while calls are begun or advanced. It guards the fields below, and orders the steps of an algorithm. */
    private final ReentrantLock driver = new ReentrantLock();

    private final List<Pending> inSteps = new ArrayList<>();
    private volatile boolean hasCallsInSteps;

    /** The call that the team's thread runs, or will run once those in steps have ended. */
    private @Nullable Pending blocking;

    private boolean isThreadBusy;
    private @Nullable Executor executor;

    CollectiveQueue(Health health, Backoff backoff, WaitRegistry waits, ProgressEngine engine) {
        this.health = health;
        this.waits = waits;
        this.engine = engine;
        this.unseen = new UnseenErrors(health);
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
    public Request submit(String name, boolean needsPeersCounts, Runnable call) {
        return submit(new Pending(name, needsPeersCounts ? new Throwable() : null, call, null));
    }

    public Request submit(SteppedCall call) {
        Request request = submit(new Pending("", null, null, call));
        if (call.isUrgent()) {
            engine.wake();
        }
        return request;
    }

    private Request submit(Pending pending) {
        try {
            if (enqueue(pending)) {
                engine.add(this);
            }
        } catch (OutOfMemoryError noThread) {
            throw health.failBecauseOf(noThread); // the call may be queued, and all later ones would wait for it
        }
        if (driver.tryLock()) {
            boolean _ = driveAndUnlock(false, false);
        }
        return pending;
    }

    /** Returns whether the engine must be told. */
    private synchronized boolean enqueue(Pending pending) {
        waiting.add(pending);
        last = pending;
        if (unfinished++ == 0) {
            waits.countBusyQueue(1);
        }
        boolean isNew = !isWithEngine;
        isWithEngine = true;
        wasUsedSinceSweep = true;
        return isNew;
    }

    private synchronized void countFinished() {
        if (--unfinished == 0) {
            waits.countBusyQueue(-1);
        }
    }

    /** Returns whether the engine may forget this queue, which then tells it again at the next call. */
    synchronized boolean retiresIfIdle() {
        isWithEngine = wasUsedSinceSweep || unfinished > 0;
        wasUsedSinceSweep = false;
        return !isWithEngine;
    }

    boolean hasCallsInSteps() {
        return hasCallsInSteps;
    }

    /** Does what can be done without waiting, unless another thread is at it. Returns whether anything moved. */
    boolean advance() {
        return hasWork() && driver.tryLock() && driveAndUnlock(true, false);
    }

    /** The same on the engine's thread, which also polls the transports, and lists long waits. */
    boolean advanceAndWatch() {
        return hasWork() && driver.tryLock() && driveAndUnlock(true, true);
    }

    private boolean hasWork() {
        return hasCallsInSteps || !waiting.isEmpty();
    }

    private boolean driveAndUnlock(boolean takesSteps, boolean isEngine) {
        try {
            boolean moved = takesSteps && !inSteps.isEmpty() && takeSteps(isEngine);
            return beginCalls() || moved;
        } catch (RuntimeException | Error e) {
            failAll(health.failBecauseOf(e)); // the members cannot finish the calls without this one
            return true;
        } finally {
            if (hasCallsInSteps == inSteps.isEmpty()) {
                hasCallsInSteps = !inSteps.isEmpty();
            }
            driver.unlock();
        }
    }

    private boolean takeSteps(boolean isEngine) {
        health.checkNow("a non-blocking collective");
        if (isEngine) {
            engine.pollTransports();
        }
        boolean moved = false;
        for (int i = 0; i < inSteps.size(); i++) {
            SteppedCall call = inSteps.get(i).stepped();
            moved |= call.advance(waits);
            if (isEngine) {
                call.watch(waits, System.nanoTime());
            }
        }
        while (!inSteps.isEmpty() && inSteps.getFirst().stepped().isDone()) {
            inSteps.getFirst().stepped().finish();
            removeFirstInSteps().end(null);
        }
        return moved;
    }

    private Pending removeFirstInSteps() {
        Pending first = inSteps.removeFirst();
        first.stepped().unlist(waits);
        if (!inSteps.isEmpty()) {
            waits.countBusyQueue(-1);
        } else if (blocking == null) {
            first.stepped().giveTeamBack();
        }
        return first;
    }

    private boolean beginCalls() {
        boolean moved = false;
        while (blocking == null && canBegin(waiting.peek())) {
            Pending next = waiting.element();
            SteppedCall call = next.stepped;
            if (call != null) {
                call.begin(inSteps.isEmpty());
            }
            if (call == null || !call.tryStart()) {
                blocking = next;
            } else if (inSteps.add(next) && inSteps.size() > 1) {
                waits.countBusyQueue(1); // the stall detector must see each of them wait
            }
            waiting.remove();
            moved = true;
        }
        if (blocking != null && !isThreadBusy && inSteps.isEmpty()) {
            executor().execute(blocking);
            isThreadBusy = true;
        }
        return moved;
    }

    private boolean canBegin(@Nullable Pending next) {
        if (next == null) {
            return false;
        }
        for (int i = 0; i < inSteps.size(); i++) {
            if (next.stepped == null || !next.stepped.canOverlap(inSteps.get(i).stepped())) {
                return false;
            }
        }
        return true;
    }

    private Executor executor() {
        if (executor == null) {
            executor = new ThreadPoolExecutor(
                    0, 1, 200, TimeUnit.MILLISECONDS, new LinkedBlockingQueue<>(), QueueThread::new);
        }
        return executor;
    }

    /** A call on the team's thread finds out for itself. */
    private void failAll(JobFailedException failure) {
        while (!inSteps.isEmpty()) {
            removeFirstInSteps().end(failure);
        }
        if (blocking != null && !isThreadBusy) {
            blocking.end(failure);
            blocking = null;
        }
        for (Pending next = waiting.poll(); next != null; next = waiting.poll()) {
            next.end(failure);
        }
    }

    /** Returns an exception for the errors that no request has thrown, and forgets them; or null if there are none. */
    public @Nullable ShmemException takeUnseenError() {
        return unseen.take();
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
        private @Nullable Runnable whole;
        private @Nullable SteppedCall stepped;
        private @Nullable RuntimeException thrown;

        /**
         * The volatile write in {@link #end} publishes the call's results and {@link #thrown}; it pairs with the reads
         * in {@link #test} and {@link #awaitQuietly}.
         */
        private volatile boolean done;

        /** It has either a whole blocking call, or one that goes in steps. */
        Pending(String name, @Nullable Throwable origin, @Nullable Runnable whole, @Nullable SteppedCall stepped) {
            this.name = name;
            this.origin = origin;
            this.whole = whole;
            this.stepped = stepped;
        }

        SteppedCall stepped() {
            return requireNonNull(stepped);
        }

        /** On the team's thread. */
        @Override
        public void run() {
            RuntimeException error = null;
            try {
                if (whole != null) {
                    whole.run();
                } else {
                    stepped().runBlocking();
                }
            } catch (RuntimeException | Error e) {
                if (origin != null && UnseenErrors.isOnEveryMember(e)) {
                    error = (RuntimeException) e;
                    unseen.add(this, name, origin, error);
                } else {
                    error = health.failBecauseOf(e); // the members cannot finish the call without this one
                }
            } finally {
                driver.lock();
                blocking = null;
                isThreadBusy = false;
                end(error);
                if (driveAndUnlock(false, false) && hasCallsInSteps) {
                    engine.wake();
                }
            }
        }

        void end(@Nullable RuntimeException error) {
            thrown = error;
            whole = null;
            stepped = null;
            done = true;
            countFinished();
        }

        @Override
        public boolean test() {
            if (!done) {
                if (hasCallsInSteps) {
                    engine.pollTransports();
                }
                boolean _ = engine.help();
            }
            return hasEnded();
        }

        private boolean hasEnded() {
            boolean finished = done;
            if (finished && thrown != null) {
                unseen.remove(this); // the program has been told, so closing must not throw it again
                throw thrown instanceof JobFailedException ? health.failBecauseOf(thrown) : thrown;
            }
            return finished;
        }

        @Override
        public void await() {
            awaitQuietly();
            boolean _ = hasEnded();
        }

        /** Waits without throwing the call's exception, which is left for whoever holds the request. */
        void awaitQuietly() {
            for (long state = Waiter.START; !done; ) {
                state = engine.help() ? Waiter.START : waiter.idle(state, Waiter.ANY_PE);
            }
        }
    }
}
