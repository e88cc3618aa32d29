package org.oshmem.runtime.waiting;

import java.lang.foreign.MemorySegment;
import org.jspecify.annotations.Nullable;
import org.oshmem.spi.AtomicOp;
import org.oshmem.spi.Segments;
import org.oshmem.spi.Words;

/**
 * One word that tells a host's sleepers whether any PE has got on with a collective or a message. It serves the waits
 * that cannot name the words which they read. A sleeper makes it odd, and the next PE that gets on makes it even. At all
 * other times a PE only reads it, from its own cache.
 *
 * <p>Writers use no fence, so one may miss a sleeper that has only just armed the word. A sleeper therefore naps, and
 * checks its condition once more, before it relies on the word.
 */
public final class Activity {
    /** Null unless the job has a {@link Lookout}. */
    private @Nullable Words word;

    void keepIn(@Nullable MemorySegment memory) {
        word = memory == null ? null : Words.of(memory, 0);
    }

    /** Follows a write that a peer may be waiting for. */
    public void note() {
        Words known = word;
        if (known != null && (known.get(0) & 1) != 0) {
            disarm(known);
        }
    }

    private static void disarm(Words known) {
        long armed = known.get(0) | 1;
        long _ = Segments.atomic(AtomicOp.COMPARE_SWAP, known.segment(), 0, Long.BYTES, armed + 1, armed);
    }

    /** Returns a number that stays the same until some PE next calls {@link #note}. */
    public long arm() {
        Words known = word;
        if (known == null) {
            return 0;
        }
        long value = known.getAcquire(0); // pairs with the atomic in disarm()
        return (value & 1) != 0 ? value : Segments.atomic(AtomicOp.OR, known.segment(), 0, Long.BYTES, 1, 0) | 1;
    }
}
