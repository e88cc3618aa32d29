package org.oshmem.runtime.relay;

import java.util.List;
import org.oshmem.ElementType;

/** What the two ends of a message must agree on; {@link Task.Message} explains the parts. */
record Shape(ElementType<?> type, long count, boolean isHeaderOnly, long signature) {
    private static final List<ElementType<?>> TYPES = List.of(
            ElementType.FLOAT,
            ElementType.DOUBLE,
            ElementType.INT,
            ElementType.LONG,
            ElementType.SHORT,
            ElementType.BYTE);
    private static final int TYPE = 0b0111;
    private static final int HEADER_ONLY = 0b1000;
    private static final int COUNT_SHIFT = 4;

    static Shape of(long word, long signature) {
        return new Shape(TYPES.get((int) word & TYPE), word >>> COUNT_SHIFT, (word & HEADER_ONLY) != 0, signature);
    }

    /** All but the signature. */
    long toWord() {
        return count << COUNT_SHIFT | (isHeaderOnly ? HEADER_ONLY : 0) | TYPES.indexOf(type);
    }

    /** Those that the relay moves. */
    long bytes() {
        return isHeaderOnly ? 0 : count * type.bytes();
    }

    @Override
    public String toString() {
        return count + " " + type + "s";
    }
}
