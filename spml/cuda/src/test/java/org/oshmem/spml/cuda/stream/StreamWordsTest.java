package org.oshmem.spml.cuda.stream;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

class StreamWordsTest {
    private static boolean passes(long word, long value) {
        return LongStream.of(StreamWords.masksForAtLeast(value)).allMatch(mask -> (word & mask) != 0);
    }

    @Test
    void theMasksLetAWordPassExactlyIfItIsAtLeastTheValueAsUnsigned() {
        for (long value = 1; value < 70; value++) {
            for (long word = -70; word < 140; word++) {
                assertThat(passes(word, value))
                        .as("%d for %d", word, value)
                        .isEqualTo(Long.compareUnsigned(word, value) >= 0);
            }
        }
        assertThat(passes(StreamWords.LIMIT, StreamWords.LIMIT - 1))
                .as("the word that ends every wait")
                .isTrue();
    }

    @Test
    void aWordThatCountsUpGetsThroughTheMasksInTurnJustWhenItReachesTheValue() {
        for (long value = 1; value < 300; value++) {
            long word = 0;
            for (long mask : StreamWords.masksForAtLeast(value)) {
                while ((word & mask) == 0) {
                    word++;
                }
            }
            assertThat(word).isEqualTo(value);
        }
    }
}
