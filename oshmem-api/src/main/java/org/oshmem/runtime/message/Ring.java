package org.oshmem.runtime.message;

import java.lang.foreign.MemorySegment;
import org.jspecify.annotations.Nullable;
import org.oshmem.spi.Words;

/**
 * The slots of one direction of a {@link Pipe}, in the receiver's memory. A slot has three words and then the data, so a
 * small message fits in one cache line. The first word is the message's number, counted from 1; the sender writes it
 * last, and the receiver polls it.
 */
final class Ring {
    /**
     * The word of a slot that says how many slots the sender has emptied in the other direction. In a narrow ring it is
     * the port's count, which a send leaves alone.
     */
    static final int EMPTIED = 1;

    /** The word that is for the caller's own use. */
    static final int HEADER = 2;

    static final int DATA = 3;
    static final long MIN_SLOT_BYTES = (DATA + 1) * Long.BYTES;

    /** In the receiver's part of the region. */
    final long offset;

    /** A power of two. */
    final int slots;

    final int slotWords;

    /** Null if this member does not map it. */
    final @Nullable Words words;

    Ring(@Nullable MemorySegment memory, long offset, int slots, long slotBytes) {
        this.offset = offset;
        this.slots = slots;
        this.slotWords = (int) (slotBytes / Long.BYTES);
        this.words = memory == null ? null : Words.of(memory.asSlice(offset, slots * slotBytes), 0);
    }

    /** The first word of the slot for the message that so many others precede. */
    int slot(long earlier) {
        return ((int) earlier & (slots - 1)) * slotWords;
    }

    /** The most data in one slot. */
    long capacity() {
        return (long) (slotWords - DATA) * Long.BYTES;
    }

    /** Whether it is the single slot of a port in a large team. */
    boolean isNarrow() {
        return slots == 1;
    }
}
