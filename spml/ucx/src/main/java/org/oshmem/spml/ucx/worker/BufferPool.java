package org.oshmem.spml.ucx.worker;

import java.lang.foreign.Arena;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.stream.Stream;

/**
 * A pool of native buffers for data in flight. UCX cannot be given a Java array, which the garbage collector may move.
 * Guarded by the worker's lock.
 */
public final class BufferPool {
    /** The largest payload of one active message, and of one piece of a transfer that goes through a buffer. */
    public static final long MAX_DATA = 256 << 10;

    private static final long SMALL = 1024;

    /** The free buffers of each size. Sizes double from one class to the next, so a buffer is more than half used. */
    private final List<Deque<Buffer>> free = Stream.<Deque<Buffer>>generate(ArrayDeque::new)
            .limit(sizeClass(MAX_DATA + Header.BYTES) + 1)
            .toList();

    /** Owns all buffers until the worker closes, since UCX may still be using one that was never given back. */
    private final Arena arena = Arena.ofShared();

    public static long piecesOf(long bytes) {
        return Math.ceilDiv(bytes, MAX_DATA);
    }

    /** Whether so many bytes of data need more than the smallest buffer. */
    public static boolean isLarge(long bytes) {
        return bytes > SMALL;
    }

    /** Class c holds {@code SMALL << c} bytes and a message's header. */
    private static int sizeClass(long bytes) {
        return Long.SIZE - Long.numberOfLeadingZeros(Math.max(0, bytes - Header.BYTES - 1) / SMALL);
    }

    public Buffer take(long bytes) {
        int sizeClass = sizeClass(bytes);
        Buffer buffer = free.get(sizeClass).poll();
        return buffer != null ? buffer : new Buffer(arena.allocate((SMALL << sizeClass) + Header.BYTES, 64));
    }

    public void giveBack(Buffer buffer) {
        free.get(sizeClass(buffer.segment().byteSize())).push(buffer);
    }

    void close() {
        arena.close();
    }
}
