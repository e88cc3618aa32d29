package org.oshmem.spi;

import java.lang.foreign.MemorySegment;
import org.oshmem.JobFailedException;

/**
 * How to wait for a peer. It drives the transports, backs off as the host's load calls for, reports long waits, and
 * throws {@link JobFailedException} when waiting has become pointless. Made by the runtime.
 *
 * {@snippet :
 * for (long state = Waiter.START; !arrived(); ) {
 *     state = waiter.idle(state, peer);
 * }
 * }
 */
public interface Waiter {
    /** The state before the first {@link #idle} of a wait. */
    long START = 0;

    /** For a wait that is for no PE in particular. */
    int ANY_PE = -1;

    /** Pauses once, and returns the state for the next pause. {@code pe} is the member being waited for. */
    long idle(long state, int pe);

    /** Waits until the 64-bit word at {@code offset} is {@code value}. The load pairs with the writer's release. */
    default void awaitEqual(MemorySegment memory, long offset, long value, int pe) {
        for (long state = START; Segments.getAcquire(memory, offset) != value; ) {
            state = idle(state, pe);
        }
    }

    /** Waits until the 64-bit word at {@code offset} has reached {@code value}. Ordered as {@link #awaitEqual}. */
    default void awaitAtLeast(MemorySegment memory, long offset, long value, int pe) {
        for (long state = START; Segments.getAcquire(memory, offset) < value; ) {
            state = idle(state, pe);
        }
    }
}
