package org.oshmem.spi;

import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import org.junit.jupiter.api.Test;

class WordsTest {
    @Test
    void theyAreTheSegmentsWordsUntilItIsClosed() {
        Words words;
        try (Arena arena = Arena.ofShared()) {
            MemorySegment memory = arena.allocate(28, 8);
            words = Words.of(memory, 8);
            words.set(0, -2);
            words.setRelease(1, 1L << 40);
            assertThat(memory.asSlice(0, 24).toArray(JAVA_LONG)).containsExactly(0, -2, 1L << 40);
            assertThat(words.get(1)).isEqualTo(1L << 40);
            assertThat(words.getAcquire(0)).isEqualTo(-2);
            assertThatThrownBy(() -> words.get(2)).isInstanceOf(IndexOutOfBoundsException.class);
            assertThatThrownBy(() -> Words.of(memory, 4)).hasMessageContaining("aligned");
        }
        assertThatThrownBy(() -> words.getAcquire(0)).isInstanceOf(IllegalStateException.class);
        assertThatThrownBy(() -> Words.of(MemorySegment.ofArray(new long[1]), 0))
                .hasMessageContaining("native");
    }

    @Test
    @SuppressWarnings("restricted") // nothing is touched
    void aHugeSegmentGivesItsFirstWords() {
        Words words = Words.of(MemorySegment.ofAddress(4096).reinterpret(5L << 30), 64);
        assertThat(words.segment().address()).isEqualTo(4160);
        assertThat(words.segment().byteSize()).isEqualTo(8L * Words.MAX_LENGTH);
    }
}
