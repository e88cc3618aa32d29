package org.oshmem.runtime.util;

import org.jspecify.annotations.Nullable;

/**
 * Copes with a program that has filled the Java heap. It tells whether there is room for work that can wait, and keeps
 * a reserve for the work that cannot, which is to say what went wrong and to close.
 */
public final class JavaHeap {
    private static final int ROOM_BYTES = 512 << 10;

    /** Written to, so that the JIT cannot drop the trial allocation. */
    @SuppressWarnings("UnusedVariable")
    private static volatile byte @Nullable [] trial;

    private static volatile byte @Nullable [] reserve;

    private JavaHeap() {}

    /**
     * Whether code that has never run can safely run now. A class that runs out of memory in its initialiser stays
     * unusable in the whole JVM, and it may be a class of the JDK that the program needs too.
     */
    public static boolean hasRoom() {
        Runtime runtime = Runtime.getRuntime();
        long unused = runtime.maxMemory() - runtime.totalMemory() + runtime.freeMemory();
        if (unused > runtime.maxMemory() / 8 + 4L * ROOM_BYTES) {
            return true;
        }
        // What is used may be garbage, which only an allocation will show.
        try {
            trial = new byte[ROOM_BYTES];
            return true;
        } catch (OutOfMemoryError _) {
            return false;
        } finally {
            trial = null;
        }
    }

    /** Sets the JVM's one reserve aside, unless it is there already or does not fit. */
    public static synchronized void keepReserve() {
        // G1 allocates only in empty regions, so the reserve must have a region to itself. It does if it is larger than
        // half of one, and by default a region is 1/2048 of the heap, rounded up to a power of two from 1 to 32 MiB.
        long heapBytes = Runtime.getRuntime().maxMemory();
        long bytes = Math.min(heapBytes / 16, Math.clamp(heapBytes / 2048, 3 * ROOM_BYTES, 17 << 20));
        try {
            if (reserve == null) {
                reserve = new byte[(int) bytes];
            }
        } catch (OutOfMemoryError _) {
            // Failures are still recorded without it, but with less detail.
        }
    }

    /** Gives the reserve to the garbage collector. Returns false if it was gone already. */
    public static boolean releaseReserve() {
        boolean wasKept = reserve != null;
        reserve = null;
        return wasKept;
    }

    /** Like {@link #makeRoom}. If the heap has just run out, the little that a trial may find is not enough. */
    public static void makeRoomAfter(Throwable thrown) {
        if (thrown instanceof OutOfMemoryError || !hasRoom()) {
            releaseReserve();
        }
    }

    /** Releases the reserve if the heap is nearly full. */
    public static void makeRoom() {
        if (!hasRoom()) {
            releaseReserve();
        }
    }
}
