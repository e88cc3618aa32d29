package org.oshmem.itests.network;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.CyclicBarrier;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.oshmem.Cmp;
import org.oshmem.JobFailedException;
import org.oshmem.Shmem;
import org.oshmem.ShmemBuilder;
import org.oshmem.SymmetricLongs;
import org.oshmem.itests.program.Scenarios;
import org.oshmem.itests.support.Needs;
import org.oshmem.itests.support.Run;

/** PEs that join through {@link Shmem#builder}, as tasks of this JVM. */
class EmbeddingTest {
    private static List<Throwable> run(int n, String spml, Shmem.Program program) throws Exception {
        return run(n, spml, _ -> {}, program);
    }

    /** What each PE threw, or null. */
    static List<Throwable> run(int n, String spml, Consumer<byte[]> onGather, Shmem.Program program) throws Exception {
        Needs.ucx();
        byte[][] pending = new byte[n][];
        CyclicBarrier barrier = new CyclicBarrier(n);
        List<Callable<Throwable>> tasks = IntStream.range(0, n)
                .<Callable<Throwable>>mapToObj(rank -> () -> catchThrowable(() -> {
                    ShmemBuilder.AllGather gather = mine -> {
                        onGather.accept(mine);
                        pending[rank] = mine;
                        barrier.await(30, TimeUnit.SECONDS);
                        List<byte[]> all = List.of(pending.clone());
                        barrier.await(30, TimeUnit.SECONDS);
                        return all;
                    };
                    try (Shmem shmem = Shmem.builder()
                            .rank(rank)
                            .size(n)
                            .allGather(gather)
                            .param("spml", spml)
                            .init()) {
                        program.run(shmem);
                    }
                }))
                .toList();
        try (ExecutorService pool = Executors.newCachedThreadPool()) {
            return pool.invokeAll(tasks, 60, TimeUnit.SECONDS).stream()
                    .map(Future::resultNow)
                    .toList();
        }
    }

    @ParameterizedTest
    @CsvSource({"sm,abort", "ucx,abort", "sm,interrupt", "ucx,interrupt", "sm,exit", "ucx,exit"})
    void aFailureReachesEveryPeAndTheJvmGoesOn(String spml, String how) throws Exception {
        List<Throwable> thrown = run(3, spml, shmem -> {
            SymmetricLongs never = shmem.mallocLongs(1);
            if (shmem.myPe() != 1) {
                shmem.waitUntil(never, 0, Cmp.NE, 0);
            }
            switch (how) {
                case "abort" -> shmem.abort(new IOException("disk full"));
                case "interrupt" -> Thread.currentThread().interrupt();
                default -> shmem.globalExit(3);
            }
            shmem.barrierAll();
        });
        String reason = Map.of(
                        "abort",
                        "PE 1 aborted the job: java.io.IOException: disk full",
                        "interrupt",
                        "PE 1 was interrupted",
                        "exit",
                        "PE 1 called globalExit(3)")
                .get(how);
        assertThat(thrown)
                .allSatisfy(each ->
                        assertThat(each).isInstanceOf(JobFailedException.class).hasMessageContaining(reason));
        assertThat(run(3, spml, Scenarios::countOnOneWord)).containsOnlyNulls();
        Run.until(() -> Thread.getAllStackTraces().keySet().stream()
                .noneMatch(thread -> thread.getName().matches("oshmem-(ucx|failure).*")));
    }

    @Test
    void mistakesAreNamed() {
        ShmemBuilder alone = Shmem.builder().rank(0).size(1);
        assertThatThrownBy(alone::init).hasMessageContaining("call allGather()");
        assertThatThrownBy(() -> alone.allGather(mine -> List.of(mine, mine)).init())
                .hasMessageContaining("gave 2 entries for 1 PEs");
        assertThatThrownBy(() -> alone.size(2).init())
                .hasMessageContaining("place 1 of the all-gather should hold PE 1 of 2");
        assertThatThrownBy(() -> alone.rank(2).init()).hasMessageContaining("the rank is 2 and the size 2");
        assertThatThrownBy(() -> alone.rank(0)
                        .allGather(_ -> {
                            throw new IOException("lost");
                        })
                        .init())
                .hasRootCauseMessage("lost");
        assertThatThrownBy(() -> alone.param("scoll_sm_priorty", "1").init())
                .hasMessageContaining("scoll_sm_priority")
                .hasMessageContaining("set in ShmemBuilder.param");
    }
}
