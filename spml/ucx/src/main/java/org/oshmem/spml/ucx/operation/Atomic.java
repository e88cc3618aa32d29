package org.oshmem.spml.ucx.operation;

import static java.lang.foreign.ValueLayout.JAVA_INT_UNALIGNED;
import static java.lang.foreign.ValueLayout.JAVA_LONG_UNALIGNED;

import java.lang.foreign.MemorySegment;
import org.jspecify.annotations.Nullable;
import org.oshmem.spi.AtomicOp;
import org.oshmem.spi.Region;
import org.oshmem.spml.ucx.worker.Buffer;
import org.oshmem.spml.ucx.worker.Header;

/** The arguments of an atomic operation, and where its old value goes. */
final class Atomic {
    /** The NIC or the target's CPU. */
    interface Route {
        /**
         * Queues an atomic.
         *
         * @param waits whether to wait until the old value is there or, if none is wanted, until the atomic has started
         */
        void submit(Atomic atomic, boolean waits);
    }

    final AtomicOp op;
    final Region region;
    final long offset;
    final int width;
    final long operand;
    final long expected;
    final int pe;

    private boolean fetches;
    private @Nullable MemorySegment result;
    private long old;

    Atomic(AtomicOp op, Region region, long offset, int width, long operand, long expected, int pe) {
        this.op = op;
        this.region = region;
        this.offset = offset;
        this.width = width;
        this.operand = operand;
        this.expected = expected;
        this.pe = pe;
    }

    /** Waits for the old value, and extends its sign. */
    long fetch(Route route) {
        fetches = true;
        route.submit(this, true);
        return width == Long.BYTES ? old : (int) old;
    }

    void fetchInto(MemorySegment dest, Route route, boolean waits) {
        fetches = true;
        result = dest;
        route.submit(this, waits);
    }

    /** Whether the old value is wanted, so that the route must {@link #deliver} it. */
    boolean fetches() {
        return fetches;
    }

    /** Only the low {@link #width} bytes of {@code value} count. */
    void deliver(Operation operation, long value) {
        MemorySegment dest = result;
        if (dest == null) {
            old = value;
            operation.releasePiece();
        } else if (width == Long.BYTES) {
            operation.deliver(() -> dest.set(JAVA_LONG_UNALIGNED, 0, value));
        } else {
            operation.deliver(() -> dest.set(JAVA_INT_UNALIGNED, 0, (int) value));
        }
    }

    void writeTo(Buffer message) {
        Header.setAtomic(message, op, region.key(), offset, width, operand, expected);
    }
}
