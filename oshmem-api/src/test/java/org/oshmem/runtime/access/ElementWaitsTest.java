package org.oshmem.runtime.access;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.oshmem.Cmp;
import org.oshmem.ElementType;
import org.oshmem.runtime.TestPe;
import org.oshmem.runtime.memory.LongArray;
import org.oshmem.runtime.memory.SymmetricArray;
import org.oshmem.runtime.util.ElementBits;
import org.oshmem.spi.AtomicOp;

class ElementWaitsTest {
    private static long test(
            ElementWaits waits,
            ElementWaits.Quantifier how,
            LongArray array,
            long[] indices,
            boolean[] excluded,
            long[] values) {
        return waits.many("test", how, false, array, indices, excluded, Cmp.EQ, 0, values);
    }

    @Test
    void everyComparisonAgreesWithJavasAtEveryWidth() {
        TestPe.run(1, pe -> {
            ElementWaits waits = new ElementWaits(pe.health, pe.backoff, null);
            for (ElementType<?> type : List.of(ElementType.SHORT, ElementType.INT, ElementType.LONG)) {
                SymmetricArray<?> array = pe.heap.allocate(type, 2);
                int unusedBits = Long.SIZE - Byte.SIZE * type.bytes();
                long[] values = {Long.MIN_VALUE >> unusedBits, -1, 0, 1, Long.MAX_VALUE >> unusedBits};
                for (long element : values) {
                    ElementBits.write(array.segment(), type.bytes(), type.bytes(), element);
                    for (long value : values) {
                        int signed = Long.compare(element, value);
                        int unsigned = Long.compareUnsigned(element << unusedBits, value << unusedBits);
                        for (Cmp cmp : List.of(Cmp.EQ, Cmp.NE, Cmp.GT, Cmp.GE, Cmp.LT, Cmp.LE)) {
                            assertThat(List.of(
                                            waits.test(array, 1, cmp, value),
                                            waits.test(array, 1, ElementWaits.unsigned(cmp), value)))
                                    .as("%s %d %s %d", type, element, cmp, value)
                                    .isEqualTo(List.of(holds(cmp, signed), holds(cmp, unsigned)));
                        }
                    }
                }
            }
        });
    }

    private static boolean holds(Cmp cmp, int order) {
        return (order < 0
                        ? Set.of(Cmp.NE, Cmp.LT, Cmp.LE)
                        : order > 0 ? Set.of(Cmp.NE, Cmp.GT, Cmp.GE) : Set.of(Cmp.EQ, Cmp.LE, Cmp.GE))
                .contains(cmp);
    }

    @Test
    void testsOfAllAnyAndSomeAgreeWithAFilter() {
        TestPe.run(1, pe -> {
            ElementWaits waits = new ElementWaits(pe.health, pe.backoff, null);
            LongArray memory = pe.longs(5);
            Random random = new Random(1);
            for (int trial = 0; trial < 150; trial++) {
                int n = random.nextInt(6);
                LongArray array = memory.slice(0, n);
                long[] values = random.longs(n, 0, 2).toArray();
                boolean[] excluded = new boolean[n];
                for (int i = 0; i < n; i++) {
                    array.set(i, random.nextInt(2));
                    excluded[i] = random.nextInt(3) == 0;
                }
                long[] included = IntStream.range(0, n)
                        .filter(i -> !excluded[i])
                        .asLongStream()
                        .toArray();
                long[] equal = Arrays.stream(included)
                        .filter(i -> array.get(i) == values[(int) i])
                        .toArray();
                long[] indices = new long[n];

                assertThat(test(waits, ElementWaits.Quantifier.ALL, array, null, excluded, values))
                        .isEqualTo(equal.length == included.length ? 1 : 0);
                assertThat(equal.length == 0 ? new long[] {-1} : equal)
                        .contains(test(waits, ElementWaits.Quantifier.ANY, array, null, excluded, values));
                long found = test(waits, ElementWaits.Quantifier.SOME, array, indices, excluded, values);
                assertThat(Arrays.copyOf(indices, (int) found)).isEqualTo(equal);
            }
        });
    }

    @Test
    void repeatedSearchesForAnyPassOverNoElement() {
        TestPe.run(1, pe -> {
            ElementWaits waits = new ElementWaits(pe.health, pe.backoff, null);
            LongArray zeros = pe.longs(4);
            assertThat(LongStream.generate(() -> test(waits, ElementWaits.Quantifier.ANY, zeros, null, null, null))
                            .limit(64)
                            .toArray())
                    .containsOnly(0, 1, 2, 3);
        });
    }

    @Test
    void aWaitReturnsTheValueThatEndedIt() {
        TestPe.run(2, pe -> {
            LongArray word = pe.longs(1);
            if (pe.me == 0) {
                assertThat(new ElementWaits(pe.health, pe.backoff, null).waitUntil("waitUntil", word, 0, Cmp.GT, 5))
                        .isEqualTo(9);
            } else {
                for (long value : new long[] {5, 9}) {
                    pe.world.spml.postAtomic(AtomicOp.SWAP, word.region, word.offset, Long.BYTES, value, 0);
                }
            }
        });
    }
}
