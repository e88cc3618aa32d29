package org.oshmem.runtime.simulation;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.locks.LockSupport;
import java.util.function.IntConsumer;
import org.jspecify.annotations.Nullable;
import org.oshmem.ShmemException;

/**
 * Runs members one at a time, in the order of virtual time. Each has a clock, and may run ahead of the others until it does
 * something that they could see; it must {@link #catchUp} first. A member that stops runs the events that are due, and hands
 * over to the next member itself.
 */
final class Scheduler {
    /** One member's thread. */
    static final class Fiber {
        final int member;
        double clock;
        private boolean isBlocked;
        private @Nullable Thread thread;

        /** The write in {@link #switchAway} passes on the whole simulation; pairs with the read in {@link #sleep}. */
        private volatile boolean mayRun;

        Fiber(int member) {
            this.member = member;
        }
    }

    /** Unwinds the members of a run that has been given up. */
    private static final class Stopped extends Error {
        private static final long serialVersionUID = 1;

        Stopped() {
            super(null, null, false, false);
        }
    }

    private final Fiber[] fibers;

    /** Each is an action to run, or a fiber to resume. */
    private final EventQueue events = new EventQueue();

    private Fiber current;
    private double now;
    private double budget;
    private double limit;

    private int running;

    /** Whether a member has done anything but poll since all were last woken for want of events. */
    private boolean hasMoved;

    private volatile boolean isStopped;
    private @Nullable Throwable failure;

    Scheduler(int members) {
        fibers = new Fiber[members];
        for (int pe = 0; pe < members; pe++) {
            fibers[pe] = new Fiber(pe);
        }
        current = fibers[0];
    }

    Fiber fiber(int pe) {
        return fibers[pe];
    }

    Fiber current() {
        return current;
    }

    double now() {
        return now;
    }

    /** How many events there have been, which is what a simulation costs. */
    long events() {
        return events.added();
    }

    /**
     * Starts all members together, and returns the nanoseconds until the last has ended. If that would pass the limit, it
     * returns infinity, and nothing can be run any more.
     *
     * @throws ShmemException if a member throws, or all wait for ever
     */
    double run(IntConsumer body, double limitNanos) {
        double start = now;
        budget = limitNanos;
        renewLimit();
        running = fibers.length;
        List<Thread> threads = new ArrayList<>();
        for (int pe = 0; pe < fibers.length; pe++) {
            int member = pe;
            threads.add(Thread.ofVirtual().unstarted(() -> live(member, body)));
            fibers[pe].thread = threads.getLast();
            fibers[pe].clock = start;
            events.add(start, fibers[pe]);
        }
        current = (Fiber) events.removeFirst();
        current.mayRun = true;
        threads.forEach(Thread::start);
        join(threads);
        if (failure != null) {
            throw new ShmemException(
                    failure instanceof ShmemException ? "" + failure.getMessage() : "it threw " + failure, failure);
        }
        double end = start;
        for (Fiber fiber : fibers) {
            end = Math.max(end, fiber.clock);
        }
        now = Math.max(now, end);
        return isStopped ? Double.POSITIVE_INFINITY : end - start;
    }

    private static void join(List<Thread> threads) {
        try {
            for (Thread thread : threads) {
                thread.join();
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new ShmemException("the simulation was interrupted", e);
        }
    }

    private void live(int pe, IntConsumer body) {
        try {
            sleep(fibers[pe]);
            body.accept(pe);
            hasMoved = true;
            running--;
            switchAway(false);
        } catch (Stopped _) {
            // Another member has ended the run.
        } catch (RuntimeException | Error e) {
            failure = isStopped ? failure : e;
            stop();
        }
    }

    private void stop() {
        isStopped = true;
        for (Fiber fiber : fibers) {
            LockSupport.unpark(fiber.thread);
        }
    }

    /** Counts the limit of the run from now. */
    void renewLimit() {
        limit = now + budget;
    }

    /** Runs an action at that time, which must not be past. */
    void at(double time, Runnable action) {
        events.add(time, action);
    }

    /** Returns once everything before the current member's clock has happened. */
    void catchUp() {
        hasMoved = true;
        if (current.clock <= limit && events.firstTime() >= current.clock) {
            now = Math.max(now, current.clock);
        } else {
            events.add(current.clock, current);
            switchAway(true);
        }
    }

    /** Stops the current member until it is woken. That may be for no reason, so it must check what it waits for. */
    void block() {
        current.isBlocked = true;
        switchAway(true);
    }

    void wake(Fiber fiber, double time) {
        if (fiber.isBlocked) {
            fiber.isBlocked = false;
            fiber.clock = Math.max(fiber.clock, time);
            events.add(fiber.clock, fiber);
        }
    }

    private void switchAway(boolean comesBack) {
        Fiber self = current;
        Fiber next = nextFiber();
        if (next != null && next != self) {
            current = next;
            next.mayRun = true;
            LockSupport.unpark(next.thread);
            if (comesBack) {
                sleep(self);
            }
        }
    }

    /** Null once all have ended. */
    private @Nullable Fiber nextFiber() {
        while (!events.isEmpty() || running > 0) {
            if (events.isEmpty()) {
                wakeAll();
            }
            now = Math.max(now, events.firstTime());
            Object event = events.removeFirst();
            if (now > limit && running > 0) {
                stop();
                throw new Stopped();
            } else if (event instanceof Fiber fiber) {
                return fiber;
            }
            ((Runnable) event).run();
        }
        return null;
    }

    /** A store that went past the SPI's methods has woken nobody. */
    private void wakeAll() {
        if (!hasMoved) {
            throw new ShmemException(running + " of its members wait for ever");
        }
        hasMoved = false;
        for (Fiber fiber : fibers) {
            wake(fiber, now);
        }
    }

    private void sleep(Fiber self) {
        while (!self.mayRun) {
            if (isStopped) {
                throw new Stopped();
            }
            LockSupport.park();
        }
        self.mayRun = false;
    }
}
