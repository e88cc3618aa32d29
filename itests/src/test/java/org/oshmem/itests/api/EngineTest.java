package org.oshmem.itests.api;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.IntSupplier;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.oshmem.JobFailedException;
import org.oshmem.Op;
import org.oshmem.Request;
import org.oshmem.Span;
import org.oshmem.SymmetricLongs;
import org.oshmem.Team;
import org.oshmem.itests.fake.TrialComponent;
import org.oshmem.itests.support.Run;
import org.oshmem.itests.support.TestJob;
import org.oshmem.spi.AlgorithmContext;
import org.oshmem.spi.Call;
import org.oshmem.spi.Candidate;
import org.oshmem.spi.Collective;
import org.oshmem.spi.NonBlockingAlgorithm;
import org.oshmem.spi.Waiter;

/** Non-blocking calls whose algorithms go in steps. */
class EngineTest {
    /** For a team of one: copies the source to dest, once {@code step} says that it is done. */
    private static final class Copy extends NonBlockingAlgorithm {
        private final Runnable onStart;
        private final IntSupplier step;

        Copy(AlgorithmContext context, Runnable onStart, IntSupplier step) {
            super(context);
            this.onStart = onStart;
            this.step = step;
        }

        @Override
        public void start(Call call) {
            onStart.run();
        }

        @Override
        public int progress(Call call) {
            int result = step.getAsInt();
            if (result == DONE) {
                call.localDest().copyFrom(call.localSource().asSlice(0, call.bytes()));
            }
            return result;
        }
    }

    private static List<Candidate> copy(int overlap, Runnable onStart, IntSupplier step) {
        return List.of(Candidate.of("copy", Collective.REDUCE, context -> new Copy(context, onStart, step))
                .forAnySpans()
                .overlapping(overlap));
    }

    private static IntSupplier once(AtomicBoolean isLet) {
        return () -> isLet.get() ? NonBlockingAlgorithm.DONE : Waiter.ANY_PE;
    }

    @Test
    void oneThreadAdvancesAllTeamsWhileTheProgramComputes() {
        Set<Thread> threads = ConcurrentHashMap.newKeySet();
        AtomicInteger started = new AtomicInteger(), ended = new AtomicInteger();
        IntSupplier step = () -> {
            threads.add(Thread.currentThread());
            return started.get() == 20 && ended.incrementAndGet() > 0 ? NonBlockingAlgorithm.DONE : Waiter.ANY_PE;
        };
        TrialComponent.run(1, "", _ -> copy(1, started::incrementAndGet, step), shmem -> {
            List<Team> teams = IntStream.range(0, 20)
                    .mapToObj(_ -> shmem.world().splitStrided(0, 1, 1).orElseThrow())
                    .toList();
            List<Request> requests = teams.stream()
                    .map(team -> team.nonBlocking().reduce(Op.SUM, Span.of(new long[1])))
                    .toList();
            Run.until(() -> ended.get() == 20);
            assertThat(threads).singleElement().isNotSameAs(Thread.currentThread());
            requests.forEach(Request::await);
        });
    }

    @Test
    void callsOnOneTeamOverlapUnlessOneNeedsAnother() {
        AtomicInteger started = new AtomicInteger();
        AtomicBoolean isLet = new AtomicBoolean();
        TrialComponent.run(1, "", _ -> copy(3, started::incrementAndGet, once(isLet)), shmem -> {
            long[][] arrays = {{7}, {0}, {8}, {0}, {0}};
            List<Request> requests = new ArrayList<>();
            for (int[] pair : new int[][] {{1, 0}, {3, 2}, {4, 1}}) {
                requests.add(shmem.world()
                        .nonBlocking()
                        .reduce(Op.SUM, Span.of(arrays[pair[0]]), Span.of(arrays[pair[1]]), 1));
            }
            Run.until(() -> started.get() >= 2);
            assertThat(requests).noneMatch(Request::test);
            assertThat(started).hasValue(2);
            isLet.set(true);
            requests.getLast().await();
            assertThat(requests).allMatch(Request::test);
            assertThat(arrays).isDeepEqualTo(new long[][] {{7}, {7}, {8}, {8}, {7}});
        });
    }

    @Test
    void noMoreCallsOverlapThanThereAreInstances() {
        AtomicInteger started = new AtomicInteger();
        AtomicBoolean isLet = new AtomicBoolean();
        TrialComponent.run(1, "", _ -> copy(3, started::incrementAndGet, once(isLet)), shmem -> {
            List<Request> requests = IntStream.range(0, 5)
                    .mapToObj(_ -> shmem.world().nonBlocking().reduce(Op.SUM, Span.of(new long[1])))
                    .toList();
            Run.until(() -> started.get() >= 3);
            assertThat(requests).noneMatch(Request::test);
            assertThat(started).hasValue(3);
            isLet.set(true);
            shmem.world().sync();
            assertThat(started).hasValue(5);
        });
    }

    @Test
    void aStepThatThrowsFailsTheJobThoughNobodyWaits() {
        IntSupplier step = () -> {
            throw new ArithmeticException("boom");
        };
        assertThatThrownBy(() -> TrialComponent.run(1, "", _ -> copy(1, () -> {}, step), shmem -> {
                    Request _ = shmem.world().nonBlocking().reduce(Op.SUM, Span.of(new long[1]));
                }))
                .isInstanceOf(JobFailedException.class)
                .hasMessageContaining("boom");
    }

    @Test
    void anOverlappingCandidateMustGoInSteps() {
        List<Candidate> blocking =
                List.of(Candidate.of("plain", Collective.REDUCE, _ -> _ -> {}).overlapping(2));
        assertThatThrownBy(() -> TrialComponent.run(1, "", _ -> blocking, _ -> {}))
                .hasMessageContaining("is no NonBlockingAlgorithm");
    }

    /** The sizes cross between calls that overlap, go in steps alone, first make memory, and need a thread. */
    @ParameterizedTest
    @ValueSource(strings = {"", "spml_chaos_seed=3 spml_chaos_delay=50", "spml_chaos_hosts=2", "shmem_base_check=1"})
    void aQueueOfAllFormsKeepsItsOrderAndMatchesBlockingCalls(String settings) {
        int[] counts = {1, 2, 16, 3, 100, 1, 5000, 4, 70_000, 1, 1};
        TestJob.run(3, settings, shmem -> {
            List<SymmetricLongs> arrays =
                    IntStream.of(counts).mapToObj(shmem::mallocLongs).toList();
            arrays.forEach(array -> array.fill(shmem.myPe()));
            List<Request> requests = new ArrayList<>();
            for (int round = 0; round < 2; round++) {
                for (SymmetricLongs array : arrays) {
                    if (shmem.myPe() == 1) {
                        shmem.world().reduce(Op.SUM, array);
                    } else {
                        requests.add(shmem.world().nonBlocking().reduce(Op.SUM, array));
                    }
                }
            }
            requests.reversed().forEach(Request::await);
            arrays.forEach(array -> assertThat(array.toArray()).containsOnly(9));
        });
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "spml_chaos_seed=1"})
    void callsThatDifferFailTheJobWhileTheyOverlap(String settings) {
        assertThatThrownBy(() -> TestJob.run(2, settings, shmem -> {
                    SymmetricLongs a = shmem.mallocLongs(1), b = shmem.mallocLongs(1);
                    Request first = shmem.world().nonBlocking().reduce(shmem.myPe() == 0 ? Op.SUM : Op.MAX, a);
                    shmem.world().nonBlocking().reduce(Op.SUM, b).await();
                    first.await();
                }))
                .isInstanceOf(JobFailedException.class)
                .hasMessageContaining("differ");
    }
}
