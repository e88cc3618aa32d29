package org.oshmem.runtime.relay;

import java.util.List;
import org.oshmem.ElementType;

/** What the two ends of a message must agree on. {@code signature} is that of a collective call, or 0. */
record Shape(ElementType<?> type, long count, long signature) {
    private static final List<ElementType<?>> TYPES = List.of(
            ElementType.FLOAT,
            ElementType.DOUBLE,
            ElementType.INT,
            ElementType.LONG,
            ElementType.SHORT,
            ElementType.BYTE);
    private static final int TYPE_BITS = 3;

    static Shape of(long word, long signature) {
        return new Shape(TYPES.get((int) (word % (1 << TYPE_BITS))), word >>> TYPE_BITS, signature);
    }

    /** The type and the count. */
    long toWord() {
        return count << TYPE_BITS | TYPES.indexOf(type);
    }

    long bytes() {
        return count * type.bytes();
    }

    @Override
    public String toString() {
        return count + " " + type + "s";
    }
}
