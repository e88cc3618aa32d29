package org.oshmem.runtime.waiting;

import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.util.Objects.requireNonNull;

import java.lang.foreign.MemorySegment;
import java.util.concurrent.atomic.AtomicReferenceArray;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;
import org.oshmem.runtime.util.JavaHeap;
import org.oshmem.spi.AtomicOp;
import org.oshmem.spi.Segments;

/**
 * Lets the PEs of one host wake each other's two sleeping threads: the one in a long wait, and the watchdog. PEs that
 * are threads unpark them. In a process the watchdog sleeps on a {@link Futex} and unparks the other, which an interrupt
 * can therefore still wake. Both sleep for a limited time, so a ring that is lost only delays them.
 */
public final class Doorbell {
    /** What it needs of each PE's memory: a count of the rings. */
    static final long BYTES = Segments.FLAG_SPACING;

    private final @Nullable MemorySegment[] parts;
    private final long offset;
    private final int myPe;
    private final @Nullable AtomicReferenceArray<Doorbell> fellows;
    private volatile @Nullable Thread sleeper;
    private volatile @Nullable Thread watchdog;
    private volatile @Nullable Futex futex;
    private volatile boolean isClosed;

    // Only the watchdog uses these.
    private boolean hasTriedToLink;
    private int ringsHeard;

    /**
     * Uses {@link #BYTES} of each PE's part of a region, from {@code offset} on.
     *
     * @param fellows the same array for all PEs of a job of threads, and otherwise null
     */
    Doorbell(@Nullable MemorySegment[] parts, long offset, int myPe, @Nullable AtomicReferenceArray<Doorbell> fellows) {
        this.parts = parts;
        this.offset = offset;
        this.myPe = myPe;
        this.fellows = fellows;
        if (fellows != null) {
            fellows.set(myPe, this);
        }
    }

    /** Whether other PEs can wake this one, and it them. */
    public boolean works() {
        return !isClosed && watchdog != null && (fellows != null || futex != null);
    }

    /** For the watchdog, once it has seen a long wait. A job that has none is spared the linking. */
    public void install() {
        watchdog = Thread.currentThread();
        if (fellows == null && !hasTriedToLink && JavaHeap.hasRoom()) {
            hasTriedToLink = true;
            futex = Futex.link();
        }
    }

    /** For the watchdog: sleeps for that long, or until a ring. */
    public void await(long nanos) {
        Futex linked = futex;
        if (linked == null || isClosed) {
            LockSupport.parkNanos(nanos);
            return;
        }
        MemorySegment mine = requireNonNull(parts[myPe]);
        linked.await(mine.address() + offset, ringsHeard, nanos);
        try {
            int rings = mine.get(JAVA_INT, offset);
            if (rings != ringsHeard) {
                ringsHeard = rings;
                LockSupport.unpark(sleeper);
            }
        } catch (IllegalStateException _) {
            // The PE has just closed.
        }
    }

    /** Makes the calling thread the one that is woken. Returns false if another is. */
    synchronized boolean beginSleep() {
        if (sleeper != null) {
            return false;
        }
        sleeper = Thread.currentThread();
        return true;
    }

    void endSleep() {
        sleeper = null;
    }

    void wakeSleeperOf(int pe) {
        Doorbell theirs = inThisJvm(pe);
        if (theirs != null) {
            LockSupport.unpark(theirs.sleeper);
        } else {
            ring(pe);
        }
    }

    public void wakeWatchdogOf(int pe) {
        Doorbell theirs = inThisJvm(pe);
        if (theirs != null) {
            LockSupport.unpark(theirs.watchdog);
        }
        ring(pe);
    }

    private @Nullable Doorbell inThisJvm(int pe) {
        return pe == myPe ? this : fellows == null ? null : fellows.get(pe);
    }

    private void ring(int pe) {
        Futex linked = futex;
        try {
            if (linked != null) {
                MemorySegment theirs = requireNonNull(parts[pe]);
                // The count keeps a watchdog that is about to sleep from doing so.
                long _ = Segments.atomic(AtomicOp.ADD, theirs, offset, Integer.BYTES, 1, 0);
                linked.wake(theirs.address() + offset);
            }
        } catch (IllegalStateException _) {
            // This PE has just closed.
        }
    }

    /** Before the memory goes. */
    void close() {
        isClosed = true;
        wakeWatchdogOf(myPe);
    }
}
