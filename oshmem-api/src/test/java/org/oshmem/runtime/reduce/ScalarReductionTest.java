package org.oshmem.runtime.reduce;

import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static org.assertj.core.api.Assertions.assertThat;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.oshmem.ElementType;
import org.oshmem.Op;
import org.oshmem.runtime.util.ElementBits;
import org.oshmem.spi.Accumulator;
import org.oshmem.spi.Words;

class ScalarReductionTest {
    private static final List<Op> OPS =
            List.of(Op.SUM, Op.PROD, Op.MIN, Op.MAX, Op.MIN_UNSIGNED, Op.MAX_UNSIGNED, Op.AND, Op.OR, Op.XOR);
    private static final List<ElementType<?>> TYPES =
            List.of(ElementType.INT, ElementType.LONG, ElementType.FLOAT, ElementType.DOUBLE);

    @Test
    void itGivesTheSameBitsAsTheAccumulators() {
        Random random = new Random(1);
        for (int round = 0; round < 4000; round++) {
            Op op = OPS.get(random.nextInt(OPS.size()));
            ElementType<?> type = TYPES.get(random.nextInt(TYPES.size()));
            int count = random.nextInt(1, 9), members = random.nextInt(1, 6), width = type.bytes();
            if (Accumulators.whyNot(op, type, count, false) != null) {
                continue;
            }
            assertThat(ScalarReduction.serves(op, type, count)).isTrue();
            try (Arena arena = Arena.ofConfined()) {
                Words[] parts = new Words[members];
                Accumulator sum = new Accumulators(members).select(type, op);
                for (int member = 0; member < members; member++) {
                    parts[member] = Words.of(arena.allocate(JAVA_LONG, 9), 0);
                    for (int i = 0; i < count; i++) {
                        ElementBits.write(parts[member].segment(), 8 + (long) i * width, width, element(random, width));
                    }
                    if (member == 0) {
                        sum.start(parts[0].segment(), 8, count);
                    } else {
                        sum.load(parts[member].segment(), 8);
                        sum.merge();
                    }
                }
                MemorySegment expected = arena.allocate(JAVA_LONG, 8);
                sum.store(expected, 0);
                for (int i = 0; i < count; i++) {
                    long bits = ScalarReduction.reduce(op, type, parts, members, 1, i);
                    assertThat(width == 4 ? (int) bits : bits)
                            .as("%s of %s, round %d", op, type, round)
                            .isEqualTo(
                                    width == 4 ? expected.getAtIndex(JAVA_INT, i) : expected.getAtIndex(JAVA_LONG, i));
                }
            }
        }
    }

    /** Any bits, numbers whose sums must be rounded, zeros, infinities, subnormals, and NaNs with payloads. */
    private static long element(Random random, int width) {
        double[] special = {
            0.0, -0.0, Double.POSITIVE_INFINITY, Double.NEGATIVE_INFINITY, Float.MIN_VALUE, Float.MAX_VALUE
        };
        int kind = random.nextInt(8);
        if (kind < 2) {
            return random.nextLong();
        } else if (kind == 2) {
            return -1L - random.nextInt(100);
        }
        double value = kind == 3 ? special[random.nextInt(special.length)] : random.nextGaussian();
        return width == 4 ? Float.floatToRawIntBits((float) value) : Double.doubleToRawLongBits(value);
    }
}
