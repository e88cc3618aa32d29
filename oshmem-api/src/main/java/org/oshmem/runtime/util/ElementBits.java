package org.oshmem.runtime.util;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_INT_UNALIGNED;
import static java.lang.foreign.ValueLayout.JAVA_LONG_UNALIGNED;
import static java.lang.foreign.ValueLayout.JAVA_SHORT_UNALIGNED;

import java.lang.foreign.MemorySegment;
import org.oshmem.jvm.OutOfLine;

/**
 * Reads and writes elements of 1, 2, 4 or 8 bytes as the low bytes of a {@code long}, so that one method can serve all
 * element types. Reads extend the sign.
 */
public final class ElementBits {
    private static final long MAX_COPY_BYTES = 1 << 16;

    private ElementBits() {}

    @OutOfLine
    public static long read(MemorySegment memory, long offset, int width) {
        return switch (width) {
            case Long.BYTES -> memory.get(JAVA_LONG_UNALIGNED, offset);
            case Integer.BYTES -> memory.get(JAVA_INT_UNALIGNED, offset);
            case Short.BYTES -> memory.get(JAVA_SHORT_UNALIGNED, offset);
            default -> memory.get(JAVA_BYTE, offset);
        };
    }

    @OutOfLine
    public static void write(MemorySegment memory, long offset, int width, long bits) {
        switch (width) {
            case Long.BYTES -> memory.set(JAVA_LONG_UNALIGNED, offset, bits);
            case Integer.BYTES -> memory.set(JAVA_INT_UNALIGNED, offset, (int) bits);
            case Short.BYTES -> memory.set(JAVA_SHORT_UNALIGNED, offset, (short) bits);
            default -> memory.set(JAVA_BYTE, offset, (byte) bits);
        }
    }

    /**
     * Sets {@code count} elements to one value. It writes the first few, and then copies them onwards in pieces that
     * double in size, because a bulk copy is faster than a loop. The pieces stop growing at a size that fits in the
     * cache.
     */
    public static void fill(MemorySegment memory, long offset, int width, long bits, long count) {
        long bytes = count * width;
        long done = Math.min(bytes, 64);
        for (long at = 0; at < done; at += width) {
            write(memory, offset + at, width, bits);
        }
        while (done < bytes) {
            long piece = Math.min(Math.min(done, MAX_COPY_BYTES), bytes - done);
            MemorySegment.copy(memory, offset, memory, offset + done, piece);
            done += piece;
        }
    }
}
