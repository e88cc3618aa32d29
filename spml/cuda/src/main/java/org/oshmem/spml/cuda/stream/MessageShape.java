package org.oshmem.spml.cuda.stream;

import java.util.List;
import org.oshmem.ElementType;

/**
 * A message's length and element type in one word, {@code Message::shape} of {@code exchange.cuh}. The receiving kernel
 * compares the sender's with its own, and reports both if they differ.
 */
public final class MessageShape {
    private static final List<ElementType<?>> TYPES = List.of(
            ElementType.FLOAT,
            ElementType.DOUBLE,
            ElementType.INT,
            ElementType.LONG,
            ElementType.SHORT,
            ElementType.BYTE);

    private static final int CALL_SHIFT = 48;

    private MessageShape() {}

    public static long of(ElementType<?> type, long count) {
        return (count * type.bytes()) << 8 | (long) TYPES.indexOf(type) << 4 | type.bytes();
    }

    /** The shape of a message of a collective call. Its top bits are from the call's signature, and never all 0. */
    public static long inCall(long signature, long bytes) {
        return ((signature * 0x9E3779B97F4A7C15L) >>> CALL_SHIFT | 1) << CALL_SHIFT | of(ElementType.BYTE, bytes);
    }

    public static long bytes(long shape) {
        return (shape & (1L << CALL_SHIFT) - 1) >>> 8;
    }

    /** Such as "3 floats". */
    static String describe(long shape) {
        ElementType<?> type = TYPES.get((int) (shape >> 4 & 15) % TYPES.size());
        return bytes(shape) / type.bytes() + " " + type + "s";
    }
}
