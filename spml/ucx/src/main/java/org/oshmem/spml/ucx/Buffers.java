package org.oshmem.spml.ucx;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.ArrayDeque;
import java.util.Deque;

/** Native buffers for data on their way, since a Java array may move. Used under a worker's lock. */
final class Buffers {
    /** The most data in one message of our own, or one piece of a staged transfer. */
    static final long MAX_DATA = 256 << 10;

    private static final long SMALL = 1024;
    private static final long LARGE = MAX_DATA + Requests.HEADER_BYTES;

    private final Deque<MemorySegment> small = new ArrayDeque<>();
    private final Deque<MemorySegment> large = new ArrayDeque<>();

    /** One that is never given back stays valid until the worker closes, as UCX may still be using it. */
    private final Arena arena = Arena.ofShared();

    MemorySegment take(long bytes) {
        MemorySegment free = (bytes <= SMALL ? small : large).poll();
        return free != null ? free : arena.allocate(bytes <= SMALL ? SMALL : LARGE, 64);
    }

    void giveBack(MemorySegment buffer) {
        (buffer.byteSize() == SMALL ? small : large).push(buffer);
    }

    void close() {
        arena.close();
    }
}
