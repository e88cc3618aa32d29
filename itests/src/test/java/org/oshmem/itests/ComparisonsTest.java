package org.oshmem.itests;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.Arrays;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.IntStream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.oshmem.Cmp;
import org.oshmem.Span;
import org.oshmem.SymmetricDoubles;
import org.oshmem.SymmetricFloats;
import org.oshmem.SymmetricInts;
import org.oshmem.SymmetricLongs;

class OneSidedTest {
    @OnEveryRoute
    void transfersMatchTheModel(String settings) {
        for (int n : new int[] {1, 3}) {
            TestJob.run(n, settings, shmem -> {
                TransferModel.check(shmem, shmem, shmem);
                TransferModel.checkElements(shmem, shmem);
            });
        }
    }

    @OnEveryRoute
    void atomicsMatchTheModelAndSpareTheirNeighbours(String settings) {
        TestJob.run(2, settings, shmem -> {
            int peer = 1 - shmem.myPe();
            SymmetricLongs longs = shmem.mallocLongs(3);
            SymmetricInts ints = shmem.mallocInts(3);
            Random random = new Random(peer);
            long model = 0;
            for (int step = 0; step < 2000; step++) {
                long old = model, v = random.nextLong(), guess = random.nextBoolean() ? old : ~old;
                int w = (int) v;
                long wide = old;
                int narrow = (int) old;
                switch (random.nextInt(14)) {
                    case 0 -> {
                        wide = shmem.atomicFetch(longs, 1, peer);
                        narrow = shmem.atomicFetch(ints, 1, peer);
                    }
                    case 1 -> {
                        wide = shmem.atomicSwap(longs, 1, v, peer);
                        narrow = shmem.atomicSwap(ints, 1, w, peer);
                        model = v;
                    }
                    case 2 -> {
                        wide = shmem.atomicCompareSwap(longs, 1, guess, v, peer);
                        narrow = shmem.atomicCompareSwap(ints, 1, (int) guess, w, peer);
                        model = guess == old ? v : old;
                    }
                    case 3 -> {
                        wide = shmem.atomicFetchInc(longs, 1, peer);
                        narrow = shmem.atomicFetchInc(ints, 1, peer);
                        model++;
                    }
                    case 4 -> {
                        wide = shmem.atomicFetchAdd(longs, 1, v, peer);
                        narrow = shmem.atomicFetchAdd(ints, 1, w, peer);
                        model += v;
                    }
                    case 5 -> {
                        wide = shmem.atomicFetchAnd(longs, 1, v, peer);
                        narrow = shmem.atomicFetchAnd(ints, 1, w, peer);
                        model &= v;
                    }
                    case 6 -> {
                        wide = shmem.atomicFetchOr(longs, 1, v, peer);
                        narrow = shmem.atomicFetchOr(ints, 1, w, peer);
                        model |= v;
                    }
                    case 7 -> {
                        wide = shmem.atomicFetchXor(longs, 1, v, peer);
                        narrow = shmem.atomicFetchXor(ints, 1, w, peer);
                        model ^= v;
                    }
                    case 8 -> {
                        shmem.atomicSet(longs, 1, v, peer);
                        shmem.atomicSet(ints, 1, w, peer);
                        model = v;
                    }
                    case 9 -> {
                        shmem.atomicInc(longs, 1, peer);
                        shmem.atomicInc(ints, 1, peer);
                        model++;
                    }
                    case 10 -> {
                        shmem.atomicAdd(longs, 1, v, peer);
                        shmem.atomicAdd(ints, 1, w, peer);
                        model += v;
                    }
                    case 11 -> {
                        shmem.atomicAnd(longs, 1, v, peer);
                        shmem.atomicAnd(ints, 1, w, peer);
                        model &= v;
                    }
                    case 12 -> {
                        shmem.atomicOr(longs, 1, v, peer);
                        shmem.atomicOr(ints, 1, w, peer);
                        model |= v;
                    }
                    default -> {
                        shmem.atomicXor(longs, 1, v, peer);
                        shmem.atomicXor(ints, 1, w, peer);
                        model ^= v;
                    }
                }
                shmem.quiet();
                assertThat(wide).isEqualTo(old);
                assertThat(narrow).isEqualTo((int) old);
                assertThat(shmem.g(longs, 1, peer)).isEqualTo(model);
                assertThat(shmem.g(ints, 1, peer)).isEqualTo((int) model);
            }
            shmem.barrierAll();
            assertThat(longs.get(0) | longs.get(2) | ints.get(0) | ints.get(2)).isZero();
        });
    }

    @OnEveryRoute
    void floatingAtomicsKeepTheirBits(String settings) {
        TestJob.run(1, settings, shmem -> {
            SymmetricDoubles doubles = shmem.mallocDoubles(1);
            SymmetricFloats floats = shmem.mallocFloats(1);
            shmem.atomicSet(doubles, 0, -0.1, 0);
            shmem.atomicSet(floats, 0, -0.1f, 0);
            shmem.quiet();
            assertThat(shmem.atomicSwap(doubles, 0, 2.5, 0)).isEqualTo(-0.1);
            assertThat(shmem.atomicSwap(floats, 0, 2.5f, 0)).isEqualTo(-0.1f);
            assertThat(shmem.atomicFetch(doubles, 0, 0)).isEqualTo(2.5);
            assertThat(shmem.atomicFetch(floats, 0, 0)).isEqualTo(2.5f);
            double[] wide = new double[2];
            float[] narrow = new float[2];
            shmem.atomicSwapNbi(Span.of(wide), doubles, 0, -3.5, 0);
            shmem.atomicSwapNbi(Span.of(narrow), floats, 0, -3.5f, 0);
            shmem.quiet();
            shmem.atomicFetchNbi(Span.of(wide).slice(1, 1), doubles, 0, 0);
            shmem.atomicFetchNbi(Span.of(narrow).slice(1, 1), floats, 0, 0);
            shmem.quiet();
            assertThat(wide).containsExactly(2.5, -3.5);
            assertThat(narrow).containsExactly(2.5f, -3.5f);
        });
    }

    @OnEveryRoute
    void contendedTicketsAreEachGivenOnce(String settings) {
        Set<Long> tickets = ConcurrentHashMap.newKeySet();
        TestJob.run(4, settings, shmem -> {
            SymmetricLongs counter = shmem.mallocLongs(1);
            for (int i = 0; i < 20_000; i++) {
                tickets.add(shmem.atomicFetchInc(counter, 0, 0));
            }
        });
        assertThat(tickets).hasSize(80_000);
    }

    @OnEveryRoute
    void dataFencedBeforeAFlagArriveFirst(String settings) {
        TestJob.run(2, settings, shmem -> {
            SymmetricLongs data = shmem.mallocLongs(100), flag = shmem.mallocLongs(1);
            long[] payload = new long[100];
            for (long turn = 1; turn <= 3000; turn++) {
                Arrays.fill(payload, turn);
                if (turn % 2 == shmem.myPe()) {
                    shmem.put(data, Span.of(payload), 100, 1 - shmem.myPe());
                    shmem.fence();
                    shmem.atomicSet(flag, 0, turn, 1 - shmem.myPe());
                } else {
                    shmem.waitUntil(flag, 0, Cmp.EQ, turn);
                    assertThat(data.toArray()).isEqualTo(payload);
                }
            }
        });
    }

    @ParameterizedTest
    @CsvSource({
        "EQ,-1",
        "NE,-2 1",
        "GT,-2",
        "GE,-2 -1",
        "LT,1",
        "LE,-1 1",
        "GT_UNSIGNED,-2 1",
        "GE_UNSIGNED,-2 -1 1",
        "LT_UNSIGNED,''",
        "LE_UNSIGNED,-1"
    })
    void minusOneComparesAsItShould(Cmp cmp, String holdsFor) {
        TestJob.run(1, "", shmem -> {
            SymmetricLongs longs = shmem.mallocLongs(1);
            SymmetricInts ints = shmem.mallocInts(1);
            longs.set(0, -1);
            ints.set(0, -1);
            assertThat(IntStream.of(-2, -1, 1)
                            .filter(v -> shmem.test(longs, 0, cmp, v))
                            .mapToObj(String::valueOf)
                            .collect(joining(" ")))
                    .isEqualTo(holdsFor);
            assertThat(IntStream.of(-2, -1, 1)
                            .filter(v -> shmem.test(ints, 0, cmp, v))
                            .mapToObj(String::valueOf)
                            .collect(joining(" ")))
                    .isEqualTo(holdsFor);
        });
    }
}
