package org.oshmem.spml.cuda.stream;

import java.lang.foreign.MemorySegment;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicLongArray;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;
import org.oshmem.spi.Segments;

/**
 * Copies chunks between host memory and a ring of slots. One core copies far more slowly than a GPU, so threads of
 * this class help the caller. Whoever is free takes the next chunk, so a helper that wakes late delays nothing.
 *
 * <p>Chunks are numbered through all copies, which keeps a late helper from mistaking one copy for another. The methods
 * are for one thread at a time.
 */
final class ChunkCopiers {
    /** A helper that has found nothing to do for so long goes to sleep. */
    private static final long SPIN_NANOS = 200_000;

    private final MemorySegment ring;
    private final int slots;
    private final long slotBytes;
    private final Thread[] helpers;

    // The present copy. The write of allowed publishes these to the helpers, which read it before they claim a chunk.
    private MemorySegment host = MemorySegment.NULL;
    private long offset;
    private long bytes;
    private long chunkBytes;
    private boolean fillsRing;
    private long first;

    /** The chunks before this one may be copied. */
    private volatile long allowed;

    private final AtomicLong unclaimed = new AtomicLong();

    /** For each slot, one more than the number of the last chunk that was copied. */
    private final AtomicLongArray copied;

    private final AtomicInteger sleepers = new AtomicInteger();
    private volatile boolean takesHelp;
    private volatile @Nullable Throwable failure;
    private volatile boolean closed;

    ChunkCopiers(MemorySegment ring, int slots, int helperCount) {
        this.ring = ring;
        this.slots = slots;
        this.slotBytes = ring.byteSize() / slots;
        this.copied = new AtomicLongArray(slots);
        this.helpers = new Thread[helperCount];
        for (int i = 0; i < helperCount; i++) {
            helpers[i] = Thread.ofPlatform().name("oshmem-gpu-copy").daemon().start(this::help);
        }
    }

    /** Begins a copy. The other methods then count its chunks from 0; chunk i goes through slot i % slots. */
    void begin(boolean fillsRing, MemorySegment host, long offset, long bytes, long chunkBytes) {
        this.fillsRing = fillsRing;
        this.host = host;
        this.offset = offset;
        this.bytes = bytes;
        this.chunkBytes = chunkBytes;
        this.first = allowed;
        this.failure = null;
        this.takesHelp = helpers.length > 0 && host.isAccessibleBy(helpers[0]);
    }

    /** Lets the chunks before {@code end} be copied. */
    void allow(long end) {
        if (first + end > allowed) {
            allowed = first + end;
            // A helper counts itself and then reads allowed, so either it sees the chunks or it is woken.
            if (takesHelp && sleepers.get() > 0) {
                for (Thread helper : helpers) {
                    LockSupport.unpark(helper);
                }
            }
        }
    }

    /** Throws what the copy of some chunk has thrown. */
    boolean isCopied(long chunk) {
        boolean isCopied = hasFinished(chunk);
        if (failure instanceof Error error) {
            throw error;
        } else if (failure instanceof RuntimeException exception) {
            throw exception;
        }
        return isCopied;
    }

    private boolean hasFinished(long chunk) {
        return copied.get((int) (chunk % slots)) > first + chunk; // pairs with the write in copy
    }

    /** Copies one chunk on the calling thread, and returns false if there is none to copy. */
    boolean copyOne() {
        long number = unclaimed.get();
        if (number >= allowed || !unclaimed.compareAndSet(number, number + 1)) {
            return false;
        }
        copy(number);
        return true;
    }

    private void copy(long number) {
        long chunk = number - first, at = chunk * chunkBytes, length = Math.min(chunkBytes, bytes - at);
        int slot = (int) (chunk % slots);
        try {
            if (fillsRing) {
                Segments.copy(ring, slot * slotBytes, host, offset + at, length);
            } else {
                Segments.copy(host, offset + at, ring, slot * slotBytes, length);
            }
        } catch (RuntimeException | Error e) {
            failure = e;
        }
        copied.set(slot, number + 1); // publishes the data, or the failure
    }

    /** Ends the copy, finished or not. No helper touches its memory afterwards. */
    @SuppressWarnings("ThreadPriorityCheck") // yielding is for speed; nothing relies on it
    void end() {
        long claimed = unclaimed.getAndSet(allowed) - first;
        for (long chunk = Math.max(0, claimed - slots); chunk < claimed; chunk++) {
            while (!hasFinished(chunk)) {
                Thread.yield();
            }
        }
        host = MemorySegment.NULL;
    }

    private boolean helpOnce() {
        // takesHelp is read after allowed, so it belongs to the chunk's copy unless the claim fails.
        long number = unclaimed.get();
        if (number >= allowed || !takesHelp) {
            return false;
        }
        if (unclaimed.compareAndSet(number, number + 1)) {
            copy(number);
        }
        return true;
    }

    private void help() {
        for (long lastBusy = System.nanoTime(); !closed; ) {
            if (helpOnce()) {
                lastBusy = System.nanoTime();
            } else if (System.nanoTime() - lastBusy < SPIN_NANOS) {
                Thread.onSpinWait();
            } else {
                sleepers.incrementAndGet();
                if (unclaimed.get() >= allowed || !takesHelp) {
                    var _ = Thread.interrupted(); // it would keep park from sleeping
                    LockSupport.park();
                }
                sleepers.decrementAndGet();
            }
        }
    }

    void close() {
        closed = true;
        for (Thread helper : helpers) {
            LockSupport.unpark(helper);
        }
    }
}
