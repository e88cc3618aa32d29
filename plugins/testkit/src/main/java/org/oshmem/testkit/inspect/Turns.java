package org.oshmem.testkit.inspect;

import java.time.Duration;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.Condition;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.BiConsumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Lets one member of a team run at a time, until it waits. That shows two faults which free-running threads hide. A
 * sender gets as far ahead of its receiver as it can, so it overruns any window that it does not guard. And a member
 * that waits without the waiter never gives up its turn, whichever of its waits that is.
 */
final class Turns {
    private static final long LOOK_NANOS = TimeUnit.MICROSECONDS.toNanos(500);

    // What a stack shows of the runtime. The kit's own tests fail if these change.
    private static final String COLLECTIVES = "org.oshmem.runtime.collective.";
    private static final String PEER_WAITER = "org.oshmem.runtime.waiting.PeerWaiter";

    private final int direction;
    private final Duration patience;
    private final BiConsumer<Integer, StackTraceElement[]> onStuck;
    private final ReentrantLock lock = new ReentrantLock();
    private final Condition[] called;
    private final @Nullable Thread[] threads;
    private final boolean[] hasLeft;
    private int holder;
    private long heldSince = System.nanoTime();
    private long lastLook = heldSince;
    private boolean isOver;

    /**
     * Makes turns that go round the members.
     *
     * @param patience how long a member may keep its turn inside a collective. After that all run freely, so that the
     *     job still ends.
     * @param onStuck is given the member that kept it longer, and its stack
     */
    Turns(int members, boolean backwards, Duration patience, BiConsumer<Integer, StackTraceElement[]> onStuck) {
        this.direction = backwards ? -1 : 1;
        this.patience = patience;
        this.onStuck = onStuck;
        this.called = Stream.generate(lock::newCondition).limit(members).toArray(Condition[]::new);
        this.threads = new Thread[members];
        this.hasLeft = new boolean[members];
        this.holder = backwards ? members - 1 : 0;
    }

    /** Returns when it is this member's turn. */
    void take(int me) {
        lock.lock();
        try {
            threads[me] = Thread.currentThread();
            while (holder != me && !isOver) {
                if (called[me].awaitNanos(LOOK_NANOS) <= 0) {
                    lookAtHolder(me);
                }
            }
        } catch (InterruptedException e) {
            isOver = true;
            Thread.currentThread().interrupt();
        } finally {
            lock.unlock();
        }
    }

    /** Gives the turn to the next member, if this one has it. */
    void pass(int me) {
        lock.lock();
        try {
            int next = me;
            do {
                next = Math.floorMod(next + direction, hasLeft.length);
            } while (hasLeft[next] && next != me);
            if (holder == me) {
                giveTo(next);
            }
        } finally {
            lock.unlock();
        }
    }

    /** Ends this member's part. */
    void leave(int me) {
        lock.lock();
        try {
            hasLeft[me] = true;
            pass(me);
        } finally {
            lock.unlock();
        }
    }

    private void giveTo(int member) {
        holder = member;
        heldSince = System.nanoTime();
        called[member].signal();
    }

    private void lookAtHolder(int me) {
        long now = System.nanoTime();
        Thread thread = threads[holder];
        if (thread == null || holder == me || isOver || now - Math.max(lastLook, heldSince) < LOOK_NANOS) {
            return;
        }
        lastLook = now;
        StackTraceElement[] stack = thread.getStackTrace();
        if (has(stack, PEER_WAITER) && !has(stack, TurnTakingWaiter.class.getName())) {
            // The runtime or another component waits for it, as when members exchange counts or make scratch memory.
            giveTo(me);
        } else if (!has(stack, COLLECTIVES)) {
            heldSince = now; // it is working out what the result should be
        } else if (now - heldSince >= patience.toNanos()) {
            isOver = true;
            onStuck.accept(holder, stack);
        }
    }

    private static boolean has(StackTraceElement[] stack, String prefix) {
        return Stream.of(stack).anyMatch(frame -> frame.getClassName().startsWith(prefix));
    }
}
