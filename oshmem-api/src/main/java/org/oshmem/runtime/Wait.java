package org.oshmem.runtime;

import org.jspecify.annotations.Nullable;
import org.oshmem.spi.Waiter;

/**
 * A thread's long wait, as of its latest look around.
 *
 * @param call null where only the thread's stack can tell
 * @param awaited a world PE, or {@link Waiter#ANY_PE}
 * @param needsItsProgram whether only a call by that PE's program can end the wait
 * @param team the collective call that it waits in, or null
 */
record Wait(
        Thread thread,
        long startNanos,
        long seenNanos,
        @Nullable String call,
        int awaited,
        boolean needsItsProgram,
        @Nullable TeamCall team) {
    /** {@code number} counts the team's calls. */
    record TeamCall(long teamId, long number, Members members) {}

    Wait seenAt(long nanos) {
        return new Wait(thread, startNanos, nanos, call, awaited, needsItsProgram, team);
    }
}
