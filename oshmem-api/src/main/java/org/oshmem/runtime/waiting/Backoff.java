package org.oshmem.runtime.waiting;

import java.lang.foreign.MemorySegment;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;
import org.oshmem.jvm.OutOfLine;
import org.oshmem.runtime.health.Health;
import org.oshmem.runtime.util.LibraryThread;
import org.oshmem.spi.Waiter;
import org.oshmem.spi.Words;

/**
 * How every wait passes its time. It spins if each PE has a core, then yields, then sleeps. All along it keeps the
 * transports moving, and once it has become long it is listed for the stall detector.
 */
public final class Backoff {
    /** The PE's transports, as far as a wait needs them. */
    public interface Traffic {
        /** Moves operations along without waiting, and returns whether there was anything to do. */
        boolean progress();

        /** Returns once everything that this PE has sent has arrived. */
        void flush();

        /** Whether every operation is a load or a store, so that nothing depends on {@link #progress}. */
        default boolean isDirect() {
            return false;
        }
    }

    /** A thread's latest wait that went on to sleep. It refers to nothing of a job, since it outlives the job. */
    private static final class SlowWait {
        /** It also tells the wait from the thread's others. */
        long startNanos;

        int member;

        @Nullable
        WaitRecord record;

        @Nullable
        WaitRegistry listedIn;

        final Watch watch = new Watch();

        /** The wait that has named the words of {@link #watch}, by its start. */
        long watchedStartNanos;

        void unlist() {
            if (record != null && listedIn != null) {
                listedIn.remove(record);
            }
            record = null;
            listedIn = null;
        }
    }

    private static final long SPINS = 2048;
    private static final long YIELD_NANOS = 10_000_000;

    /** A PE that waits while it serves its peers' requests stays awake for this long after each. */
    private static final long SERVING_NANOS = 2_000_000;

    /** For this long it does not even yield, if it has a core. */
    private static final long SERVING_SPIN_NANOS = 100_000;

    private static final long MAX_SLEEP_NANOS = 1_000_000;

    /** A few times what it costs to wake and to check a condition. A core's PEs must not fill it with that. */
    private static final long SLEEP_NANOS_PER_PE = 50_000;

    private static final long LONG_WAIT_NANOS = 50_000_000;

    /** How long a transport's operation may stand still before an interrupt of its thread fails the job. */
    private static final long INTERRUPT_GRACE_NANOS = 2_000_000_000;

    /** Earlier than any wait, so that a time since then is never negative. */
    private static final long ORIGIN_NANOS = System.nanoTime();

    private static final WaitSubject TRANSPORT = new WaitSubject() {
        @Override
        public String describe() {
            return "a transport";
        }

        @Override
        public RuntimeException interrupted(Health health) {
            // The operation cannot be called back, and would go on using the caller's memory.
            return health.fail(
                    health.myPe(), "PE " + health.myPe() + " was interrupted in a transfer that did not finish");
        }
    };
    private static final ThreadLocal<SlowWait> SLOW_WAIT = ThreadLocal.withInitial(SlowWait::new);

    /** Kept apart, because a wait in a transport can happen inside another: a lock reads its word with an atomic. */
    private static final ThreadLocal<SlowWait> SLOW_TRANSPORT_WAIT = ThreadLocal.withInitial(SlowWait::new);

    public final Activity activity = new Activity();

    private final Health health;
    private final WaitRegistry waits;
    private long spins;
    private int pesPerCore = 1;

    /** Null until the transports are open. */
    private @Nullable Traffic traffic;

    /** Counts the waits, other than transports', that have outlasted their spins. Races on it do no harm. */
    private int slowWaits;

    /** When a wait last served a peer's request. Races on it do no harm. */
    private long servedNanos = ORIGIN_NANOS - SERVING_NANOS;

    /**
     * Where hundreds of PEs share a core, a long wait shows that they have work, and the next wait sleeps at once. Their
     * yields would take much of the core from that work, and from the JIT. Races on it do no harm.
     */
    private long noYieldUntilNanos = ORIGIN_NANOS;

    /** {@code isCrowded} says that this host has fewer cores than PEs, so that spinning would only hold peers up. */
    public Backoff(Health health, WaitRegistry waits, boolean isCrowded) {
        this.health = health;
        this.waits = waits;
        setCrowded(isCrowded);
    }

    /** For a PE that learns it only from its peers, before it has any other thread that waits. */
    public void setCrowded(boolean isCrowded) {
        spins = isCrowded ? 0 : SPINS;
    }

    /** For a host that is crowded. Like {@link #setCrowded}, it comes before any other thread waits. */
    public void setPesPerCore(int pesPerCore) {
        this.pesPerCore = pesPerCore;
    }

    public void drive(Traffic transports) {
        traffic = transports;
    }

    /** Moves the transports along, and returns whether there was anything to do. */
    public boolean progress() {
        return traffic != null && traffic.progress();
    }

    public Waiter transportWaiter() {
        return waiter(TRANSPORT);
    }

    public Waiter waiter(WaitSubject subject) {
        return (state, member) -> idle(state, member, subject);
    }

    /**
     * {@link Waiter#idle}. A state counts the spins, and after those it is the complement of the time when they ended.
     */
    @OutOfLine
    public long idle(long state, int member, WaitSubject subject) {
        boolean served = traffic != null && traffic.progress();
        if (state >= 0 && state < spins) {
            Thread.onSpinWait();
            return state + 1;
        }
        health.checkNow("a wait");
        long now = System.nanoTime();
        long start = state < 0 ? startOf(state) : now;
        if (state >= 0 && subject != TRANSPORT) {
            slowWaits++;
            activity.note(); // it has mostly just written what a peer needs, perhaps by a plain store
        }
        if (served) {
            servedNanos = now;
        }
        if (now - start < YIELD_NANOS && now - noYieldUntilNanos >= 0) {
            stayAwake(now);
        } else {
            sleep(start, now, member, subject);
        }
        return ~(start - ORIGIN_NANOS);
    }

    /**
     * The one loop in which collectives, small messages and signals wait, until a word equals a value or until it no
     * longer does. A loop that spins is compiled at a different moment on each PE, and each time all the others wait.
     * If they wait in that same loop, they compile it at the same time.
     *
     * @param givesUp whether to return false rather than sleep
     */
    @OutOfLine
    public boolean await(
            Words words, int index, long value, boolean untilEqual, int member, WaitSubject subject, boolean givesUp) {
        long state = Waiter.START;
        while ((words.getAcquire(index) == value) != untilEqual) {
            if (state < 0 && System.nanoTime() - startOf(state) >= YIELD_NANOS / 2) {
                if (givesUp) {
                    return false;
                }
                watch(state, words.segment(), (long) index * Long.BYTES, Long.BYTES);
            }
            state = idle(state, member, subject);
        }
        return true;
    }

    /**
     * Says, before {@link #idle}, that the wait cannot end until some of these bytes change. It can then sleep until they
     * do. A wait that a put can end must say so; for the others it saves being woken by what does not concern them.
     */
    @OutOfLine
    public void watch(long state, MemorySegment memory, long offset, long bytes) {
        if (state < 0 && waits.lookout() != null) {
            SlowWait wait = SLOW_WAIT.get();
            wait.watchedStartNanos = startOf(state);
            wait.watch.address = memory.address() + offset;
            wait.watch.bytes = bytes;
        }
    }

    /** Changes when another wait has come between two steps of one, which must then start again. */
    public int slowWaits() {
        return slowWaits;
    }

    private static long startOf(long state) {
        return ORIGIN_NANOS + ~state;
    }

    public boolean isSpinning(long state) {
        return state >= 0 && state < spins;
    }

    @SuppressWarnings("ThreadPriorityCheck") // yielding is for speed; nothing relies on it
    private void stayAwake(long now) {
        if (spins == 0 || now - servedNanos >= SERVING_SPIN_NANOS) {
            Thread.yield();
        }
    }

    @OutOfLine
    private void sleep(long start, long now, int member, WaitSubject subject) {
        SlowWait wait = (subject == TRANSPORT ? SLOW_TRANSPORT_WAIT : SLOW_WAIT).get();
        if (wait.startNanos != start) {
            wait.startNanos = start;
            wait.unlist();
        }
        long waited = now - start;
        boolean isInterrupted = Thread.currentThread().isInterrupted();
        if (isInterrupted && (subject != TRANSPORT || waited >= INTERRUPT_GRACE_NANOS)) {
            throw subject.interrupted(health);
        }
        if (waited >= LONG_WAIT_NANOS) {
            showToDetector(member, subject, wait);
            if (turnOfAllNanos() > YIELD_NANOS / 2) {
                noYieldUntilNanos = now + 2 * LONG_WAIT_NANOS;
            }
        }
        if (now - servedNanos < SERVING_NANOS || isInterrupted) { // a pending interrupt would end the park anyway
            stayAwake(now);
        } else if (!sleepUntilWoken(wait, now)) {
            LockSupport.parkNanos(napNanos(waited));
        }
    }

    /** Returns false if the wait must poll, because its thread has work to do or memory will not show its end. */
    private boolean sleepUntilWoken(SlowWait wait, long now) {
        Lookout lookout = waits.lookout();
        WaitRecord record = wait.record;
        if (lookout == null
                || record == null
                || (record.kind != WaitKind.COLLECTIVE && record.kind != WaitKind.PEER && record.kind != WaitKind.WORD)
                || traffic == null
                || !traffic.isDirect()
                || waits.busyQueues() != 0) {
            return false;
        }
        if (wait.watchedStartNanos != wait.startNanos) {
            wait.watch.bytes = 0;
        }
        try {
            return lookout.sleep(wait.watch, record, now);
        } catch (OutOfMemoryError | IllegalStateException _) {
            return false; // the wait needs no memory, and itself finds out if another thread has closed the PE
        }
    }

    /** Oversleeping adds 1.5% to a wait at most, unless there are so many PEs that waking them would add more. */
    private long napNanos(long waited) {
        long turnOfAll = turnOfAllNanos();
        return turnOfAll <= MAX_SLEEP_NANOS
                ? Math.min(waited / 64, MAX_SLEEP_NANOS)
                : Math.min(Math.max(waited, YIELD_NANOS) / 2, turnOfAll);
    }

    private long turnOfAllNanos() {
        return pesPerCore * SLEEP_NANOS_PER_PE;
    }

    private void showToDetector(int member, WaitSubject subject, SlowWait wait) {
        Thread thread = Thread.currentThread();
        if (thread instanceof LibraryThread && !(thread instanceof QueueThread)) {
            return; // the program is not held up by it
        }
        if (wait.record == null || wait.member != member) {
            list(member, subject, wait);
        }
        WaitRecord record = wait.record;
        if (record != null) {
            record.checked(System.nanoTime());
            // Not from inside a transport, which may hold the locks that a flush needs.
            if (subject != TRANSPORT && traffic != null) {
                waits.flushIfAsked(traffic);
            }
        }
    }

    private void list(int member, WaitSubject subject, SlowWait wait) {
        wait.unlist();
        try {
            WaitRecord record = new WaitRecord(
                    subject.kind(),
                    subject == TRANSPORT ? null : subject.describe(),
                    member == Waiter.ANY_PE ? member : subject.worldPe(member),
                    subject.teamIds(),
                    wait.startNanos);
            waits.add(record);
            wait.member = member;
            wait.listedIn = waits;
            wait.record = record;
        } catch (OutOfMemoryError _) {
            // The wait itself needs no memory, so it goes on, and is listed once the heap has room again.
        }
    }
}
