package org.oshmem.spi;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static org.assertj.core.api.Assertions.assertThat;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.Arrays;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SegmentsTest {
    @ParameterizedTest
    @CsvSource({"0,5,8", "5,0,8", "0,1000,35000000", "1000,0,35000000", "15000000,3,25000000", "7,2,33"})
    void overlappingCopiesActLikeArraycopy(int to, int from, int bytes) {
        byte[] actual = new byte[41_000_000];
        new Random(1).nextBytes(actual);
        byte[] expected = actual.clone();
        System.arraycopy(expected, from, expected, to, bytes);
        MemorySegment segment = MemorySegment.ofArray(actual);
        Segments.copy(segment, to, segment, from, bytes);
        assertThat(Arrays.mismatch(actual, expected)).isEqualTo(-1);
    }

    @Test
    void stridedCopiesMatchAPlainLoop() {
        Random random = new Random(2);
        for (int trial = 0; trial < 600; trial++) {
            int block = random.nextBoolean() ? 1 << random.nextInt(4) : random.nextInt(20);
            int blocks = random.nextInt(trial % 10 == 0 ? 10_000 : 30);
            int unit = random.nextBoolean() ? block : 1;
            int destStride = block + unit * random.nextInt(5), sourceStride = block + unit * random.nextInt(5);
            int to = random.nextInt(9), from = random.nextInt(9);
            byte[] source = new byte[from + blocks * sourceStride];
            random.nextBytes(source);
            byte[] actual = new byte[to + blocks * destStride + 8];
            byte[] expected = actual.clone();
            for (int i = 0; i < blocks; i++) {
                System.arraycopy(source, from + i * sourceStride, expected, to + i * destStride, block);
            }
            MemorySegment dest = trial % 3 == 0
                    ? MemorySegment.ofArray(actual)
                    : Arena.ofAuto().allocateFrom(JAVA_BYTE, actual);
            Segments.copyStrided(
                    dest,
                    to,
                    destStride,
                    Arena.ofAuto().allocateFrom(JAVA_BYTE, source),
                    from,
                    sourceStride,
                    block,
                    blocks);
            assertThat(Arrays.mismatch(dest.toArray(JAVA_BYTE), expected))
                    .as("trial %d", trial)
                    .isEqualTo(-1);
        }
    }
}
