package org.oshmem.runtime.memory;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Random;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

class OperandsTest {
    @Test
    void findsSharedElementsExactly() {
        Random random = new Random(1);
        for (int trial = 0; trial < 20_000; trial++) {
            long start = random.nextLong(-40, 40);
            long a = random.nextLong(1, 7), m = random.nextLong(9), b = random.nextLong(1, 7), n = random.nextLong(9);
            boolean shared =
                    LongStream.range(0, m).anyMatch(i -> LongStream.range(0, n).anyMatch(j -> i * a == start + j * b));
            assertThat(Operands.shareElement(start, a, m, b, n))
                    .as("%d %d %d %d %d", start, a, m, b, n)
                    .isEqualTo(shared);
        }
    }
}
