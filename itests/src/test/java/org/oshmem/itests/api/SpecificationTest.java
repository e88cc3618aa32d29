package org.oshmem.itests.api;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import java.io.IOException;
import java.lang.reflect.Method;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Queue;
import java.util.Random;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.BiConsumer;
import java.util.function.IntConsumer;
import java.util.function.IntSupplier;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.oshmem.ActiveSet;
import org.oshmem.Cmp;
import org.oshmem.JobFailedException;
import org.oshmem.OutOfSymmetricMemoryException;
import org.oshmem.Shmem;
import org.oshmem.SignalOp;
import org.oshmem.Span;
import org.oshmem.SymmetricInts;
import org.oshmem.SymmetricLongs;
import org.oshmem.SymmetricShorts;
import org.oshmem.Team;
import org.oshmem.itests.model.HeapModel;
import org.oshmem.itests.program.Launch;
import org.oshmem.itests.support.Concurrent;
import org.oshmem.itests.support.OnEveryRoute;
import org.oshmem.itests.support.Run;
import org.oshmem.itests.support.TestJob;

/** The routines of OpenSHMEM 1.6 that have no larger test of their own. */
class SpecificationTest {
    @Test
    void initNestsAndRepeats() {
        assertThat(Shmem.isInitialized()).isFalse();
        Shmem outer = Shmem.init();
        SymmetricInts array = outer.mallocInts(1);
        try (Shmem inner = Shmem.init()) {
            inner.p(array, 0, 4, 0);
        }
        System.setProperty("oshmem.mca.scoll", "basic");
        try {
            assertThatThrownBy(Shmem::init).hasMessageContaining("A nested Shmem.init asks for [scoll = basic]");
        } finally {
            System.clearProperty("oshmem.mca.scoll");
        }
        assertThat(Shmem.isInitialized()).isTrue();
        assertThat(outer.g(array, 0, 0)).isEqualTo(4);
        assertThat(List.of(
                        outer.peAccessible(0),
                        outer.peAccessible(1),
                        outer.addrAccessible(array, 0),
                        outer.addrAccessible(Span.of(new int[1]), 0)))
                .containsExactly(true, false, true, false);
        outer.close();
        assertThat(Shmem.isInitialized()).isFalse();
    }

    @ParameterizedTest
    @ValueSource(strings = {"-n 3", "-n 3 --threads"})
    @Concurrent
    void aLaunchedJobCanInitAgain(String options) throws Exception {
        assertThat(Launch.scenario(options, "initAgain")
                        .await()
                        .assertQuietSuccess()
                        .lines())
                .containsExactly("3", "3", "3");
    }

    /** {@code ReportedBugsTest} has the same for processes, on every transport. */
    @ParameterizedTest
    @ValueSource(ints = {0, 7})
    @Concurrent
    void globalExitEndsEveryPeWithItsStatus(int status) throws Exception {
        assertThat(Launch.scenario("-n 3 --threads -Dstatus=" + status, "globalExit")
                        .await())
                .isEqualTo(new Run.Result(status, "last words\n", ""));
    }

    @Test
    void globalExitSparesTheJvmThatRunsThreads() {
        IntConsumer job = status -> Shmem.run(3, shmem -> {
            if (shmem.myPe() == 1) {
                shmem.globalExit(status);
            }
            shmem.barrierAll();
            throw new AssertionError("PE 1 never arrives");
        });
        job.accept(0);
        assertThat(((JobFailedException) catchThrowable(() -> job.accept(9))).exitStatus())
                .hasValue(9);
    }

    @Test
    @Concurrent
    void theSpecificationsVariablesAreOnWhenSetToAnything() throws Exception {
        Run.Result result = Launch.scenario("-n 2 -x SHMEM_VERSION= -x SMA_INFO=0 -x SHMEM_DEBUG=no", "initAgain")
                .await();
        assertThat(result.err()).contains("OpenSHMEM 1.6", "Also SHMEM_SYMMETRIC_SIZE", "barrier from 0 B: sm/flags");
    }

    @Test
    @Concurrent
    void alignAlignsTheAddressOnEveryPe() throws Exception {
        TestJob.run(3, "", HeapModel::checkAlignment);
        Launch.scenario("-n 2", "alignment").await().assertQuietSuccess();
    }

    @OnEveryRoute
    void reallocKeepsWhatFitsOrFailsAndKeepsAll(String settings) {
        TestJob.run(2, settings + " shmem_base_symmetric_size=9m", shmem -> {
            SymmetricLongs small = shmem.mallocLongs(3);
            shmem.put(small, Span.of(new long[] {1, 2, 3}), 3, 1 - shmem.myPe());
            SymmetricLongs large = shmem.realloc(small, 1 << 20);
            assertThatThrownBy(() -> small.get(0)).hasMessageContaining("freed");
            assertThatThrownBy(() -> shmem.realloc(large, 2 << 20)).isInstanceOf(OutOfSymmetricMemoryException.class);
            SymmetricLongs larger = shmem.realloc(large, (1 << 20) + 1);
            assertThat(larger.slice(0, 4).toArray()).containsExactly(1, 2, 3, 0);
            assertThat(shmem.realloc(larger, 2).toArray()).containsExactly(1, 2);
        });
    }

    @OnEveryRoute
    void blockStridedAndNonBlockingTransfers(String settings) {
        TestJob.run(2, settings, shmem -> {
            int peer = 1 - shmem.myPe();
            SymmetricShorts remote = shmem.mallocShorts(8);
            shmem.ibput(remote, Span.of(new short[] {1, 2, 9, 9, 3, 4, 9, 9, 5, 6}), 3, 4, 2, 3, peer);
            shmem.barrierAll();
            assertThat(remote.toArray()).containsExactly(1, 2, 0, 3, 4, 0, 5, 6);
            short[] local = new short[7];
            shmem.ibget(Span.of(local), remote, 4, 5, 3, 2, peer);
            assertThat(local).containsExactly(1, 2, 0, 0, 0, 5, 6);
            shmem.getNbi(Span.of(local), remote, 7, peer);
            shmem.quiet();
            assertThat(local).containsExactly(1, 2, 0, 3, 4, 0, 5);
            shmem.waitUntil(remote, 7, Cmp.EQ, (short) 6);
            assertThat(shmem.test(remote, 0, Cmp.GT, (short) 1)).isFalse();
        });
    }

    /** Each PE aims at itself, at its neighbour, and at the PE after that, which on two hosts shares its host. */
    @OnEveryRoute
    void nonBlockingAtomicsDeliverTheOldValue(String settings) {
        TestJob.run(
                4,
                settings,
                shmem -> IntStream.range(0, 3)
                        .forEach(ahead -> checkNonBlockingAtomics(shmem, (shmem.myPe() + ahead) % 4)));
    }

    private static void checkNonBlockingAtomics(Shmem shmem, int target) {

        SymmetricLongs wide = shmem.mallocLongs(1);
        SymmetricInts narrow = shmem.mallocInts(1);
        // Every PE starts with a value of its own, so an operation on the wrong PE returns the wrong one.
        wide.set(0, 100 + shmem.myPe());
        narrow.set(0, 100 + shmem.myPe());
        shmem.barrierAll();
        long[] longs = new long[8];
        int[] ints = new int[8];
        List<BiConsumer<Span<Long>, Span<Integer>>> steps = List.of(
                (l, i) -> {
                    shmem.atomicSwapNbi(l, wide, 0, 5, target);
                    shmem.atomicSwapNbi(i, narrow, 0, 5, target);
                },
                (l, i) -> {
                    shmem.atomicCompareSwapNbi(l, wide, 0, 5, 8, target);
                    shmem.atomicCompareSwapNbi(i, narrow, 0, 5, 8, target);
                },
                (l, i) -> {
                    shmem.atomicFetchIncNbi(l, wide, 0, target);
                    shmem.atomicFetchIncNbi(i, narrow, 0, target);
                },
                (l, i) -> {
                    shmem.atomicFetchAddNbi(l, wide, 0, 5, target);
                    shmem.atomicFetchAddNbi(i, narrow, 0, 5, target);
                },
                (l, i) -> {
                    shmem.atomicFetchAndNbi(l, wide, 0, 7, target);
                    shmem.atomicFetchAndNbi(i, narrow, 0, 7, target);
                },
                (l, i) -> {
                    shmem.atomicFetchOrNbi(l, wide, 0, 3, target);
                    shmem.atomicFetchOrNbi(i, narrow, 0, 3, target);
                },
                (l, i) -> {
                    shmem.atomicFetchXorNbi(l, wide, 0, 5, target);
                    shmem.atomicFetchXorNbi(i, narrow, 0, 5, target);
                },
                (l, i) -> {
                    shmem.atomicFetchNbi(l, wide, 0, target);
                    shmem.atomicFetchNbi(i, narrow, 0, target);
                });
        for (int step = 0; step < 8; step++) {
            steps.get(step).accept(Span.of(longs).slice(step, 1), Span.of(ints).slice(step, 1));
            shmem.quiet();
        }
        assertThat(longs).containsExactly(100 + target, 5, 8, 9, 14, 6, 7, 2);
        assertThat(ints).containsExactly(100 + target, 5, 8, 9, 14, 6, 7, 2);
        assertThatThrownBy(() -> shmem.atomicFetchIncNbi(Span.of(new long[0]), wide, 0, target))
                .isInstanceOf(IndexOutOfBoundsException.class);
        shmem.barrierAll();
        assertThat(wide.get(0)).isEqualTo(2);
        assertThat(narrow.get(0)).isEqualTo(2);
    }

    /** All PEs have many increments of one word under way at once. */
    @OnEveryRoute
    void nonBlockingIncrementsFromEveryPeEachFetchAnotherValue(String settings) {
        int n = 4, each = 200;
        Queue<Long> fetched = new ConcurrentLinkedQueue<>();
        TestJob.run(n, settings, shmem -> {
            SymmetricLongs counter = shmem.mallocLongs(1);
            long[] mine = new long[each];
            for (int i = 0; i < each; i++) {
                shmem.atomicFetchIncNbi(Span.of(mine).slice(i, 1), counter, 0, 1);
            }
            shmem.quiet();
            LongStream.of(mine).forEach(fetched::add);
        });
        assertThat(fetched.stream().sorted().toList())
                .isEqualTo(LongStream.range(0, (long) n * each).boxed().toList());
    }

    @OnEveryRoute
    void aSignalNeedsNoDataAndComparesUnsigned(String settings) {
        TestJob.run(2, settings, shmem -> {
            SymmetricLongs data = shmem.mallocLongs(0), signal = shmem.mallocLongs(1);
            shmem.putSignal(data, Span.of(new long[0]), 0, signal, 0, -1, SignalOp.SET, 1 - shmem.myPe());
            assertThat(shmem.signalWaitUntil(signal, 0, Cmp.GT, 5)).isEqualTo(-1);
            assertThat(shmem.signalFetch(signal, 0)).isEqualTo(-1);
        });
    }

    @Test
    void testsOnManyElementsMatchTheModel() {
        TestJob.run(1, "", shmem -> {
            Random random = new Random(1);
            SymmetricLongs allLongs = shmem.mallocLongs(5);
            SymmetricInts allInts = shmem.mallocInts(5);
            for (int trial = 0; trial < 1000; trial++) {
                int n = random.nextInt(6);
                boolean vector = random.nextBoolean();
                int[] data = random.ints(n, -1, 3).toArray(),
                        v = vector ? random.ints(n, -1, 2).toArray() : new int[n];
                long[] w = IntStream.of(v).asLongStream().toArray(), found = new long[n];
                boolean[] mask = random.nextBoolean() ? null : new boolean[n];
                IntStream.range(0, mask == null ? 0 : n).forEach(i -> mask[i] = random.nextBoolean());
                SymmetricLongs longs = allLongs.slice(0, n);
                SymmetricInts ints = allInts.slice(0, n);
                ints.copyFrom(Span.of(data));
                longs.copyFrom(Span.of(IntStream.of(data).asLongStream().toArray()));
                List<Long> included = LongStream.range(0, n)
                        .filter(i -> mask == null || !mask[(int) i])
                        .boxed()
                        .toList();
                List<Long> hold = included.stream()
                        .filter(i -> data[i.intValue()] > v[i.intValue()])
                        .toList();
                List<Long> anyOf = hold.isEmpty() ? List.of(-1L) : hold;

                assertThat(vector ? shmem.testAllVector(longs, mask, Cmp.GT, w) : shmem.testAll(longs, mask, Cmp.GT, 0))
                        .isEqualTo(hold.equals(included));
                assertThat(vector ? shmem.testAllVector(ints, mask, Cmp.GT, v) : shmem.testAll(ints, mask, Cmp.GT, 0))
                        .isEqualTo(hold.equals(included));
                assertThat(vector ? shmem.testAnyVector(longs, mask, Cmp.GT, w) : shmem.testAny(longs, mask, Cmp.GT, 0))
                        .isIn(anyOf);
                assertThat(vector ? shmem.testAnyVector(ints, mask, Cmp.GT, v) : shmem.testAny(ints, mask, Cmp.GT, 0))
                        .isIn(anyOf);
                List<IntSupplier> some = new ArrayList<>(List.of(
                        () -> vector
                                ? shmem.testSomeVector(longs, found, mask, Cmp.GT, w)
                                : shmem.testSome(longs, found, mask, Cmp.GT, 0),
                        () -> vector
                                ? shmem.testSomeVector(ints, found, mask, Cmp.GT, v)
                                : shmem.testSome(ints, found, mask, Cmp.GT, 0)));
                if (!hold.isEmpty() || included.isEmpty()) {
                    assertThat(
                                    vector
                                            ? shmem.waitUntilAnyVector(longs, mask, Cmp.GT, w)
                                            : shmem.waitUntilAny(longs, mask, Cmp.GT, 0))
                            .isIn(anyOf);
                    assertThat(
                                    vector
                                            ? shmem.waitUntilAnyVector(ints, mask, Cmp.GT, v)
                                            : shmem.waitUntilAny(ints, mask, Cmp.GT, 0))
                            .isIn(anyOf);
                    some.add(() -> vector
                            ? shmem.waitUntilSomeVector(longs, found, mask, Cmp.GT, w)
                            : shmem.waitUntilSome(longs, found, mask, Cmp.GT, 0));
                    some.add(() -> vector
                            ? shmem.waitUntilSomeVector(ints, found, mask, Cmp.GT, v)
                            : shmem.waitUntilSome(ints, found, mask, Cmp.GT, 0));
                }
                some.forEach(call -> assertThat(Arrays.copyOf(found, call.getAsInt()))
                        .containsExactly(hold.stream().mapToLong(i -> i).toArray()));
            }
            allLongs.fill(1);
            assertThat(LongStream.generate(() -> shmem.testAny(allLongs, null, Cmp.EQ, 1))
                            .limit(200)
                            .distinct())
                    .as("none is passed over")
                    .hasSize(5);
        });
    }

    @OnEveryRoute
    void waitsOnManyElementsBlockUntilTheyHold(String settings) {
        TestJob.run(4, settings, shmem -> {
            SymmetricLongs longs = shmem.mallocLongs(4);
            SymmetricInts ints = shmem.mallocInts(4);
            boolean[] notPe0 = {true, false, false, false};
            for (int turn = 1; turn <= 6; turn++) {
                if (shmem.myPe() != 0) {
                    Thread.sleep(5L * shmem.myPe());
                    shmem.atomicSet(longs, shmem.myPe(), turn, 0);
                    shmem.atomicSet(ints, shmem.myPe(), turn, 0);
                } else {
                    switch (turn) {
                        case 1 -> shmem.waitUntilAll(longs, notPe0, Cmp.EQ, 1);
                        case 2 -> shmem.waitUntilAll(ints, notPe0, Cmp.EQ, 2);
                        case 3 -> shmem.waitUntilAllVector(longs, null, Cmp.EQ, new long[] {0, 3, 3, 3});
                        case 4 -> shmem.waitUntilAllVector(ints, null, Cmp.EQ, new int[] {0, 4, 4, 4});
                        case 5 ->
                            assertThat(longs.get(shmem.waitUntilAny(longs, null, Cmp.EQ, 5)))
                                    .isEqualTo(5);
                        default ->
                            assertThat(shmem.waitUntilSome(ints, new long[4], null, Cmp.EQ, 6))
                                    .isPositive();
                    }
                    if (turn <= 4) {
                        assertThat(longs.toArray()).containsExactly(0, turn, turn, turn);
                    }
                }
                shmem.barrierAll();
            }
        });
    }

    @Test
    void theTableOfRoutinesNamesEveryCall() throws IOException {
        String table = Files.readString(Run.CHECKOUT.resolve("docs/routines.md"));
        Stream.of(Shmem.class, Team.class, ActiveSet.class)
                .flatMap(type -> Stream.of(type.getMethods()))
                .map(Method::getName)
                .distinct()
                .forEach(name -> assertThat(table).as(name).containsPattern("\\b" + name + "\\b"));
    }
}
