package org.oshmem.spml.ucx;

import java.lang.foreign.MemorySegment;
import org.jspecify.annotations.Nullable;
import org.oshmem.spi.AtomicOp;
import org.oshmem.spi.Region;

/** The arguments of an atomic operation. */
record Atomic(AtomicOp op, Region region, long offset, int width, long operand, long expected, int pe) {
    /** The NIC or the target's CPU. */
    interface Route {
        /**
         * Queues an atomic.
         *
         * @param result where the old value goes, or null
         * @param waits whether to wait until the old value is there or, if none is wanted, until the atomic has started
         */
        void submit(Atomic atomic, @Nullable MemorySegment result, boolean waits);
    }

    /** Waits for the old value, and extends its sign. The host is little-endian. */
    long fetch(Route route) {
        long[] old = new long[1];
        route.submit(this, MemorySegment.ofArray(old), true);
        return width == Long.BYTES ? old[0] : (int) old[0];
    }
}
