package org.oshmem.runtime.util;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ByteSizesTest {
    @ParameterizedTest
    @CsvSource({
        "0, 0 B",
        "1023, 1023 B",
        "1024, 1 KiB",
        "1025, 1.0 KiB",
        "1572864, 1.5 MiB",
        "1099511627776, 1 TiB",
        "9223372036854775807, 8.0 EiB"
    })
    void usesTheLargestUnitAndADecimalOnlyIfInexact(long bytes, String text) {
        assertThat(ByteSizes.format(bytes)).isEqualTo(text);
    }

    @Test
    void roundsUpToTheNextMultiple() {
        for (long alignment = 1; alignment <= 64; alignment *= 2) {
            for (long bytes = 0; bytes < 130; bytes++) {
                assertThat(ByteSizes.roundUp(bytes, alignment)).isEqualTo(Math.ceilDiv(bytes, alignment) * alignment);
            }
        }
    }
}
