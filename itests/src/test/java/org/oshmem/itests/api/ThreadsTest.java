package org.oshmem.itests.api;

import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.List;
import java.util.concurrent.FutureTask;
import java.util.function.Consumer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.oshmem.ActiveSet;
import org.oshmem.Op;
import org.oshmem.Shmem;
import org.oshmem.Span;
import org.oshmem.SymmetricLongs;
import org.oshmem.Team;
import org.oshmem.itests.support.OnEveryRoute;
import org.oshmem.itests.support.TestJob;

/** A thread that waits in a call holds up no other thread of its PE. */
@Timeout(60)
class ThreadsTest {
    /** Starts the call on a new thread, and returns once that thread sleeps in it. */
    static FutureTask<Void> blockedIn(Runnable call) throws InterruptedException {
        FutureTask<Void> task = new FutureTask<>(call, null);
        Thread thread = Thread.ofPlatform().daemon().start(task);
        long deadline = System.nanoTime() + SECONDS.toNanos(20);
        while (thread.getState() != Thread.State.TIMED_WAITING) {
            assertThat(task).isNotDone();
            assertThat(System.nanoTime() - deadline).isNegative();
            Thread.sleep(1);
        }
        return task;
    }

    /** PE 0 blocks in the first call while it makes the second. The other PEs make the first only after the second. */
    private static void inOppositeOrders(Shmem shmem, Runnable first, Runnable second) throws Exception {
        if (shmem.myPe() == 0) {
            FutureTask<Void> blocked = blockedIn(first);
            second.run();
            blocked.get(20, SECONDS);
        } else {
            second.run();
            first.run();
        }
    }

    @OnEveryRoute
    void firstCallsOnActiveSetsThatShareMembersMayComeInAnyOrder(String settings) {
        TestJob.run(3, settings, shmem -> {
            SymmetricLongs pSync = shmem.mallocLongs(1), pair = shmem.mallocLongs(1), all = shmem.mallocLongs(1);
            int me = shmem.myPe();
            pair.set(0, me + 1);
            all.set(0, me + 1);
            inOppositeOrders(
                    shmem,
                    () -> shmem.activeSet(0, 0, 2).reduce(Op.SUM, pair, pair, 1, pSync),
                    () -> shmem.activeSet(0, 0, 3).reduce(Op.SUM, all, all, 1, pSync));
            assertThat(List.of(pair.get(0), all.get(0))).containsExactly(3L, 6L);
        });
    }

    @Test
    void aSecondThreadOnOneActiveSetIsRefused() {
        TestJob.run(2, "", shmem -> {
            SymmetricLongs pSync = shmem.mallocLongs(1), other = shmem.mallocLongs(1);
            ActiveSet set = shmem.activeSet(0, 0, 2);
            for (int call = 0; call < 2; call++) {
                inOppositeOrders(shmem, () -> set.barrier(pSync), () -> {
                    if (shmem.myPe() == 0) {
                        assertThatThrownBy(() -> shmem.activeSet(0, 0, 2).barrier(other))
                                .isInstanceOf(IllegalStateException.class)
                                .hasMessageContainingAll("threads cannot share", "active set");
                    }
                    shmem.syncAll();
                });
            }
        });
    }

    @Test
    void callsThatSetSomethingUpMayComeInAnyOrderOnDifferentTeams() {
        TestJob.run(2, "", shmem -> {
            int peer = 1 - shmem.myPe();
            List<Consumer<Team>> calls = List.of(
                    team -> team.splitStrided(0, 1, 2).orElseThrow().close(),
                    team -> team.aggregator(1).close(),
                    team -> team.exchange()
                            .send(Span.of(new int[1]), peer)
                            .recv(Span.of(new int[1]), peer)
                            .run(),
                    team -> team.alltoallv(Span.of(new int[99]), new long[2], Span.of(new int[99]), new long[] {9, 9}));
            Team one = shmem.world().splitStrided(0, 1, 2).orElseThrow();
            for (Consumer<Team> call : calls) {
                inOppositeOrders(shmem, () -> call.accept(shmem.world()), () -> call.accept(one));
            }
        });
    }
}
