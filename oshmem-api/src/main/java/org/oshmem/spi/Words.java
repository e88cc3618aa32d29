package org.oshmem.spi;

import java.lang.foreign.MemorySegment;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;
import java.nio.LongBuffer;
import org.oshmem.jvm.MemoryHook;
import org.oshmem.jvm.OutOfLine;

/**
 * Native memory as 64-bit words, for an algorithm's flags and small data. It is as safe as its segment: an access out
 * of bounds, or after the memory is gone, throws. But the JIT has far less to compile for it, so a program reaches its
 * full speed sooner. Make one when the algorithm is set up, and not for each call.
 */
public final class Words {
    /** The most words that one of these reaches, which is just under 2 GiB. */
    public static final int MAX_LENGTH = (1 << 28) - 2;

    private final MemorySegment segment;
    private final LongBuffer buffer;

    private Words(MemorySegment segment) {
        this.segment = segment;
        this.buffer = segment.asByteBuffer().order(ByteOrder.nativeOrder()).asLongBuffer();
    }

    /**
     * Returns the whole words from an offset to the end of a segment, or the first {@link #MAX_LENGTH} of them.
     *
     * @throws IllegalArgumentException unless it is native memory, and the first word is aligned to 8 bytes
     */
    public static Words of(MemorySegment memory, long offset) {
        if (!memory.isNative() || (memory.address() + offset) % Long.BYTES != 0) {
            throw new IllegalArgumentException("words must lie in native memory, and be aligned to 8 bytes");
        }
        return new Words(memory.asSlice(offset, Math.min(memory.byteSize() - offset, (long) MAX_LENGTH * Long.BYTES)));
    }

    /** Returns the same memory as a segment, for large copies. Word 0 is at its offset 0. */
    public MemorySegment segment() {
        return segment;
    }

    /** Reads a word, and orders no other access. */
    public long get(int index) {
        return buffer.get(index);
    }

    /** Writes a word, and orders no other access. */
    public void set(int index, long value) {
        buffer.put(index, value);
    }

    /** Reads a flag, as {@link Segments#getAcquire} does. */
    @OutOfLine
    public long getAcquire(int index) {
        long value = buffer.get(index);
        VarHandle.acquireFence(); // pairs with the fence in setRelease, or with the writer's atomic
        return value;
    }

    /** Writes a flag, as {@link Segments#setRelease} does. */
    @OutOfLine
    public void setRelease(int index, long value) {
        if (Segments.IS_SIMULATED) {
            MemoryHook.installed().setsFlag(segment.address() + (long) index * Long.BYTES);
        }
        VarHandle.releaseFence(); // pairs with the fence in getAcquire
        buffer.put(index, value);
    }
}
