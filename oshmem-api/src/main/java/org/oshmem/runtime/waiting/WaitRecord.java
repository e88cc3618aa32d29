package org.oshmem.runtime.waiting;

import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;
import org.oshmem.spi.Waiter;

/**
 * One long wait, as the stall detector sees it. The waiting thread counts each time that it finds its condition still
 * false. It says nothing when the wait ends, because that would cost every short wait something; the count just stops.
 */
public final class WaitRecord {
    private static final AtomicLong IDS = new AtomicLong();

    /** Unique within this JVM. */
    public final long id = IDS.incrementAndGet();

    public final Thread thread = Thread.currentThread();
    public final WaitKind kind;

    /** Such as "barrierAll()"; null where only the thread's stack can tell. */
    public final @Nullable String call;

    /** A world PE, or {@link Waiter#ANY_PE}. */
    public final int awaited;

    /** See {@link WaitSubject#teamIds}. */
    public final List<Long> teamIds;

    public final long startNanos;

    private volatile long checkedNanos;
    private volatile long checks;

    /** Whether its thread sleeps until it is woken. The wait then goes on, although it is not being checked. */
    private volatile boolean isAsleep;

    private volatile boolean hasSlept;

    /** On the thread that waits. */
    public WaitRecord(WaitKind kind, @Nullable String call, int awaited, List<Long> teamIds, long startNanos) {
        this.kind = kind;
        this.call = call;
        this.awaited = awaited;
        this.teamIds = teamIds;
        this.startNanos = startNanos;
        this.checkedNanos = startNanos;
    }

    /** The condition has just been found false again. */
    @SuppressWarnings("NonAtomicVolatileUpdate") // only one thread writes
    public void checked(long nowNanos) {
        checkedNanos = nowNanos;
        checks++;
    }

    void setAsleep(boolean asleep) {
        isAsleep = asleep;
        hasSlept = true;
    }

    public boolean hasSlept() {
        return hasSlept;
    }

    /** Brings the time of a wait that is asleep up to date. That is no check, so no proof rests on it. */
    void keepCurrent(long nowNanos) {
        if (isAsleep) {
            checkedNanos = nowNanos;
        }
    }

    public long checkedNanos() {
        return checkedNanos;
    }

    public long waitedNanos() {
        return checkedNanos - startNanos;
    }

    /**
     * Returns a test of whether the condition has been found false by a check that began after this call. It takes two
     * counts, since the first may be for a check that was already under way.
     */
    public BooleanSupplier nextCheck() {
        long wanted = checks + 2;
        return () -> checks >= wanted;
    }

    /** Whether the wait, or the work that it is part of, can never finish unless {@link #awaited} acts. */
    public boolean needsAwaitedPe() {
        return awaited != Waiter.ANY_PE
                && (kind == WaitKind.COLLECTIVE
                        || kind == WaitKind.PEER
                        || kind == WaitKind.POLLED_PEER
                        || kind == WaitKind.GPU_PEER);
    }

    /** Whether no call of the program need be waiting for it: a kernel's wait, or that of messages in the background. */
    public boolean isInBackground() {
        return isOnGpu() || (kind == WaitKind.OWN_QUEUE && thread instanceof QueueThread);
    }

    public boolean isOnGpu() {
        return kind == WaitKind.GPU_PEER || kind == WaitKind.GPU_WORD;
    }
}
