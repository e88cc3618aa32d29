package org.oshmem.itests.api;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.oshmem.itests.model.CollectiveModel.EVERY_KIND;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.function.BiConsumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.oshmem.ActiveSet;
import org.oshmem.Cmp;
import org.oshmem.Context;
import org.oshmem.ContextOption;
import org.oshmem.Op;
import org.oshmem.Request;
import org.oshmem.Span;
import org.oshmem.SymmetricInts;
import org.oshmem.SymmetricLongs;
import org.oshmem.Team;
import org.oshmem.TeamGrid;
import org.oshmem.itests.model.CollectiveModel;
import org.oshmem.itests.program.Launch;
import org.oshmem.itests.support.Concurrent;
import org.oshmem.itests.support.OnEveryRoute;
import org.oshmem.itests.support.Run;
import org.oshmem.itests.support.TestJob;

class CollectivesTest {

    @OnEveryRoute
    void threadsUseTeamsAndContextsAtOnce(String settings) {
        TestJob.run(4, settings, shmem -> {
            TeamGrid grid = shmem.world().split2d(2);
            SymmetricLongs counter = shmem.mallocLongs(1);
            List<Callable<Void>> work = new ArrayList<>();
            for (Team team : List.of(shmem.world(), grid.x(), grid.y())) {
                CollectiveModel model = new CollectiveModel(shmem, 4);
                work.add(() -> {
                    try (Context context = team.createContext(ContextOption.PRIVATE)) {
                        for (int round = 0; round < 4; round++) {
                            model.check(team, round, EVERY_KIND, 25);
                            context.atomicInc(counter, 0, team.myPe());
                        }
                    }
                    return null;
                });
            }
            try (ExecutorService pool = Executors.newFixedThreadPool(3)) {
                for (Future<Void> done : pool.invokeAll(work, 100, TimeUnit.SECONDS)) {
                    done.get();
                }
            }
            assertThat(counter.get(0)).isEqualTo(12);
        });
    }

    @Test
    @Concurrent
    void matchTheModelAcrossProcesses() throws Exception {
        Launch.scenario("-n 5", "collectiveModel").await().assertQuietSuccess();
    }

    @Test
    void aRootCannotLapItsReaders() {
        TestJob.run(3, "", shmem -> {
            SymmetricInts value = shmem.mallocInts(1);
            Random own = new Random(shmem.myPe());
            for (int i = 0; i < 2000; i++) {
                value.set(0, shmem.myPe() == 0 ? i : -1);
                if (shmem.myPe() == 2 && i % 50 == 0) {
                    TestJob.dawdle(own);
                }
                shmem.world().broadcast(value, value, 1, 0);
                assertThat(value.get(0)).isEqualTo(i);
            }
        });
    }

    @ParameterizedTest
    @ValueSource(ints = {3, 6})
    void aShortDestinationThrowsEverywhereWithTheLengthNeeded(int n) {
        TestJob.run(n, "", shmem -> {
            long[] dest = new long[shmem.myPe() == 1 ? 2 * n - 1 : 2 * n],
                    counts = new long[n],
                    source = new long[2 * n];
            Arrays.fill(counts, 2);
            Arrays.fill(source, 9);
            assertThatThrownBy(() -> shmem.world().alltoallv(Span.of(dest), new long[n], Span.of(source), counts))
                    .isInstanceOf(IndexOutOfBoundsException.class)
                    .hasMessageContaining("on PE 1: dest needs a length of " + 2 * n + ", but has " + (2 * n - 1));
            assertThat(dest).containsOnly(0);
            SymmetricLongs few = shmem.mallocLongs(2), one = shmem.mallocLongs(1);
            assertThatThrownBy(() ->
                            shmem.world().nonBlocking().collect(few, one, 1).await())
                    .hasMessageContaining("need a dest of length " + n);
            assertThat(shmem.world().collect(few, one, shmem.myPe() / (n - 1))).isEqualTo(1);
        });
    }

    @Test
    void nonBlockingCallsReturnAtOnceAndKeepTheirOrder() {
        TestJob.run(2, "", shmem -> {
            SymmetricLongs sum = shmem.mallocLongs(1), go = shmem.mallocLongs(1);
            sum.set(0, 1);
            if (shmem.myPe() == 1) {
                shmem.waitUntil(go, 0, Cmp.EQ, 1);
            }
            List<Request> requests = Stream.generate(
                            () -> shmem.world().nonBlocking().reduce(Op.SUM, sum, sum, 1))
                    .limit(5)
                    .toList();
            if (shmem.myPe() == 0) {
                assertThat(requests.getFirst().test()).isFalse();
                shmem.p(go, 0, 1, 1);
            }
            assertThatThrownBy(() -> shmem.world().nonBlocking().broadcast(sum, sum, 1, 2))
                    .hasMessageContaining("the root is 2");
            shmem.syncAll();
            assertThat(requests).allMatch(Request::test);
            assertThat(sum.get(0)).isEqualTo(32);
        });
    }

    @Test
    void aPutAfterAFinishedBroadcastDoesNotWaitForItsReaders() {
        TestJob.run(2, "", shmem -> {
            SymmetricLongs value = shmem.mallocLongs(1), go = shmem.mallocLongs(1);
            value.set(0, 5 - shmem.myPe());
            if (shmem.myPe() == 1) {
                shmem.waitUntil(go, 0, Cmp.EQ, 1);
            }
            shmem.world().nonBlocking().broadcast(value, value, 1, 0).await();
            shmem.p(go, 0, 1, 1);
            assertThat(value.get(0)).isEqualTo(5);
        });
    }

    @OnEveryRoute
    void activeSetsNeedOnlyTheirMembers(String settings) {
        TestJob.run(6, settings, shmem -> {
            int me = shmem.myPe();
            SymmetricLongs pSync = shmem.mallocLongs(ActiveSet.SYNC_SIZE),
                    dest = shmem.mallocLongs(6),
                    source = shmem.mallocLongs(3),
                    go = shmem.mallocLongs(1);
            source.fill(me);
            ActiveSet odd = shmem.activeSet(1, 1, 3);
            if (me == 0) {
                odd.barrier(pSync); // no member has started yet
                IntStream.range(0, 6).forEach(pe -> shmem.atomicSet(go, 0, 1, pe));
            }
            shmem.waitUntil(go, 0, Cmp.EQ, 1);
            BiConsumer<Runnable, long[]> expect = (call, values) -> {
                dest.fill(0);
                call.run();
                assertThat(dest.toArray()).isEqualTo(Arrays.copyOf(me % 2 == 1 ? values : new long[0], 6));
                assertThat(pSync.toArray()).containsOnly(ActiveSet.SYNC_VALUE);
            };
            expect.accept(() -> odd.broadcast(dest, source, 2, 1, pSync), me == 3 ? new long[0] : new long[] {3, 3});
            expect.accept(() -> odd.fcollect(dest, source, 1, pSync), new long[] {1, 3, 5});
            expect.accept(() -> odd.collect(dest, source, me / 2, pSync), new long[] {3, 5, 5});
            expect.accept(() -> odd.alltoall(dest, source, 1, pSync), new long[] {1, 3, 5});
            expect.accept(() -> odd.alltoalls(dest, source, 2, 1, 1, pSync), new long[] {1, 0, 3, 0, 5});
            expect.accept(() -> odd.reduce(Op.PROD, dest, source, 1, pSync), new long[] {15});
            odd.sync(pSync);
            shmem.activeSet(2, 0, 3).reduce(Op.SUM, dest, source, 1, pSync);
            assertThat(dest.get(0)).isEqualTo(me >= 2 && me <= 4 ? 9 : 15 * (me % 2));
        });
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {"root|root 0)", "op|reduce(MAX", "ahead|has gone on to"})
    void callsThatDifferAreReported(String how, String message) {
        assertThatThrownBy(() -> TestJob.run(2, "", shmem -> {
                    SymmetricLongs data = shmem.mallocLongs(2);
                    switch (how) {
                        case "root" -> shmem.world().broadcast(data, data, 1, 1 - shmem.myPe());
                        case "op" -> shmem.world().reduce(shmem.myPe() == 0 ? Op.SUM : Op.MAX, data, data, 1);
                        default -> shmem.world().broadcast(data, data, 1 + shmem.myPe(), 0);
                    }
                    shmem.barrierAll();
                }))
                .hasMessageContaining("collective calls differ")
                .hasMessageContaining(message);
    }

    @Test
    @Concurrent
    void anAlgorithmIsChosenByNameOrNumberAndNothingElse() throws Exception {
        assertThat(Run.oshmem(
                                "info --parsable --mca scoll basic --mca scoll_basic_collect_alg RING --mca scoll_basic_barrier_alg 1")
                        .lines())
                .contains("algorithm:host:fcollect:0-inf:basic/ring", "algorithm:host:barrier:0-inf:basic/tournament");
        assertThatThrownBy(() -> TestJob.run(1, "scoll_basic_broadcast_alg=2", _ -> {}))
                .hasMessageContaining("\"2\" is not one of central_counter (0), binomial (1)");
    }
}
