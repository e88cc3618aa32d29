package org.oshmem.runtime.stall;

import org.jspecify.annotations.Nullable;

/**
 * Keeps the detector's code from running while the program has filled the heap. If a class runs out of memory in its
 * initialiser, it stays unusable in the whole JVM, and the detector's first steps initialise classes of the JDK that the
 * program may need too.
 */
final class JavaHeap {
    private static final int ROOM_BYTES = 512 << 10;

    /** Written to, so that the JIT cannot drop the trial allocation. */
    @SuppressWarnings("UnusedVariable")
    private static volatile byte @Nullable [] trial;

    private JavaHeap() {}

    static boolean hasRoom() {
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
}
