package org.oshmem.spml.ucx;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.ArrayDeque;
import java.util.Deque;

/**
 * A pool of native buffers for data in flight. UCX cannot be given a Java array, which the garbage collector may move.
 * Guarded by the worker's lock.
 */
final class BufferPool {
    /** The largest payload of one active message, and of one piece of a transfer that goes through a buffer. */
    static final long MAX_DATA = 256 << 10;

    private static final long SMALL = 1024;
    private static final long LARGE = MAX_DATA + Requests.HEADER_BYTES;

    private final Deque<MemorySegment> small = new ArrayDeque<>();
    private final Deque<MemorySegment> large = new ArrayDeque<>();

    /** Owns all buffers until the worker closes, since UCX may still be using one that was never given back. */
    private final Arena arena = Arena.ofShared();

    static long piecesOf(long bytes) {
        return Math.ceilDiv(bytes, MAX_DATA);
    }

    /** Whether so many bytes of data may need one of the large buffers. */
    static boolean isLarge(long bytes) {
        return bytes + Requests.HEADER_BYTES > SMALL;
    }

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
