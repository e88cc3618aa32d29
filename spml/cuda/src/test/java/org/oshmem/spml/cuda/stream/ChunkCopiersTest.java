package org.oshmem.spml.cuda.stream;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.Random;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

@Timeout(value = 20, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class ChunkCopiersTest {
    private static final int SLOTS = 4, SLOT_BYTES = 64;

    private final MemorySegment ring = Arena.ofAuto().allocate(SLOTS * SLOT_BYTES);
    private final ChunkCopiers copiers = new ChunkCopiers(ring, SLOTS, 2);

    @AfterEach
    void close() {
        copiers.close();
    }

    /** Plays the GPU's part in a put. */
    private MemorySegment drain(MemorySegment source, boolean takesPart) {
        MemorySegment result = MemorySegment.ofArray(new byte[(int) source.byteSize()]);
        long chunks = Math.ceilDiv(source.byteSize(), SLOT_BYTES);
        copiers.begin(true, source, 0, source.byteSize(), SLOT_BYTES);
        try {
            for (long chunk = 0; chunk < chunks; chunk++) {
                copiers.allow(Math.min(chunks, chunk + SLOTS));
                while (!copiers.isCopied(chunk)) {
                    if (!(takesPart && copiers.copyOne())) {
                        Thread.onSpinWait();
                    }
                }
                long at = chunk * SLOT_BYTES;
                MemorySegment.copy(
                        ring, chunk % SLOTS * SLOT_BYTES, result, at, Math.min(SLOT_BYTES, source.byteSize() - at));
            }
        } finally {
            copiers.end();
        }
        return result;
    }

    @Test
    void copiesFollowEachOtherWhoeverTakesTheChunks() {
        Random random = new Random(1);
        for (int copy = 0; copy < 100; copy++) {
            byte[] data = new byte[1 + random.nextInt(10 * SLOT_BYTES)];
            random.nextBytes(data);
            MemorySegment source = MemorySegment.ofArray(data);
            assertThat(drain(source, copy % 2 == 0).mismatch(source)).isEqualTo(-1);
        }
    }

    @Test
    void confinedMemoryIsLeftToItsOwner() {
        try (Arena arena = Arena.ofConfined()) {
            MemorySegment source = arena.allocate(1000 * SLOT_BYTES).fill((byte) 7);
            assertThat(drain(source, true).mismatch(source)).isEqualTo(-1);
        }
    }

    @Test
    void aHelpersExceptionReachesTheCallerAndSparesTheNextCopy() {
        Arena arena = Arena.ofShared();
        MemorySegment closed = arena.allocate(10 * SLOT_BYTES);
        arena.close();
        assertThatThrownBy(() -> drain(closed, false)).isInstanceOf(IllegalStateException.class);
        MemorySegment source = MemorySegment.ofArray(new byte[10 * SLOT_BYTES]).fill((byte) 3);
        assertThat(drain(source, false).mismatch(source)).isEqualTo(-1);
    }
}
