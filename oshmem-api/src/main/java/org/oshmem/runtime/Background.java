package org.oshmem.runtime;

import static java.util.Objects.requireNonNull;

import java.util.concurrent.Executor;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import org.oshmem.Request;
import org.oshmem.spi.Waiter;

/** Runs a team's non-blocking collectives in order, on a thread that lives only while there are some. */
final class Background {
    private static final class Worker extends Thread {
        Worker(Runnable work) {
            super(work, "oshmem-collectives");
            setDaemon(true);
        }
    }

    private final Health health;
    private final Waiter waiter;
    private @Nullable Executor executor;
    private volatile @Nullable Pending last;

    Background(Health health, Backoff backoff) {
        this.health = health;
        this.waiter = backoff.waiter("a non-blocking collective");
    }

    synchronized Request submit(Runnable call) {
        if (executor == null) {
            executor =
                    new ThreadPoolExecutor(0, 1, 200, TimeUnit.MILLISECONDS, new LinkedBlockingQueue<>(), Worker::new);
        }
        Pending pending = new Pending(call);
        last = pending;
        executor.execute(pending);
        return pending;
    }

    /** For any other call on the team. */
    void awaitEarlierCalls() {
        Pending pending = last;
        if (pending != null && !pending.done && !(Thread.currentThread() instanceof Worker)) {
            pending.awaitQuietly();
        }
    }

    private final class Pending implements Request, Runnable {
        private @Nullable Runnable call;
        private @Nullable RuntimeException thrown;

        /** Its write publishes the call's results and {@link #thrown} to whoever reads it. */
        private volatile boolean done;

        Pending(Runnable call) {
            this.call = call;
        }

        @Override
        public void run() {
            try {
                requireNonNull(call).run();
            } catch (IndexOutOfBoundsException onEveryMember) {
                thrown = onEveryMember;
            } catch (RuntimeException | Error e) {
                thrown = health.failBecauseOf(e);
            } finally {
                call = null;
                done = true;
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

        void awaitQuietly() {
            for (long state = Waiter.START; !done; ) {
                state = waiter.idle(state, Waiter.ANY_PE);
            }
        }
    }
}
