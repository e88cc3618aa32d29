package org.oshmem.spml.ucx.operation;

import java.lang.foreign.MemorySegment;
import org.oshmem.spi.Memory;
import org.oshmem.spml.ucx.binding.Calls;

/**
 * The caller's memory in an operation that copies it to or from a buffer. Any thread that polls the worker may make
 * that copy.
 *
 * @param segment a view that every thread may use
 * @param waits whether the call must wait until the operation no longer needs the memory
 */
record LocalSide(MemorySegment segment, boolean waits) {
    /** It is never started. A segment that it may not use is confined to another thread. */
    private static final Thread STRANGER =
            Thread.ofPlatform().inheritInheritableThreadLocals(false).unstarted(() -> {});

    /**
     * Memory of a confined arena is reached by its address. That is safe only while the arena's thread is kept from
     * closing it, so then even a non-blocking call waits.
     */
    static LocalSide of(Memory memory, boolean isBlocking) {
        MemorySegment segment = memory.segment();
        if (segment.isAccessibleBy(STRANGER)) {
            return new LocalSide(segment, isBlocking);
        }
        if (!segment.isAccessibleBy(Thread.currentThread())) {
            throw new WrongThreadException("the segment is confined to another thread");
        }
        if (!segment.scope().isAlive()) {
            throw new IllegalStateException("the segment's arena is closed");
        }
        MemorySegment view = Calls.MEMORY.asSlice(segment.address(), segment.byteSize());
        return new LocalSide(segment.isReadOnly() ? view.asReadOnly() : view, true);
    }
}
