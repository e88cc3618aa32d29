package org.oshmem.itests.network;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.time.Duration;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.oshmem.Cmp;
import org.oshmem.Context;
import org.oshmem.Span;
import org.oshmem.SymmetricBytes;
import org.oshmem.SymmetricLongs;
import org.oshmem.itests.program.Launch;
import org.oshmem.itests.support.Concurrent;
import org.oshmem.itests.support.Needs;
import org.oshmem.itests.support.OnEveryRoute;
import org.oshmem.itests.support.Run;
import org.oshmem.itests.support.TestJob;

/** What a free, an interrupt, a fence and a timeout do to operations that are still on their way. */
class UnfinishedOperationsTest {
    @ParameterizedTest
    @ValueSource(strings = {TestJob.UCX, TestJob.TWO_HOSTS})
    void freeingAnArrayThatAnotherThreadGetsIntoOnlyMakesThatThreadThrow(String settings) {
        TestJob.run(2, settings, shmem -> {
            int bytes = 16 << 20;
            SymmetricBytes source = shmem.mallocBytes(bytes);
            SymmetricBytes dest = shmem.mallocBytes(129 << 20); // so large that free unmaps it
            Context own = shmem.createContext();
            CountDownLatch running = new CountDownLatch(1);
            FutureTask<Void> prefetcher = new FutureTask<>(() -> {
                while (true) {
                    own.getNbi(dest, source, bytes, 1 - shmem.myPe());
                    running.countDown();
                    own.quiet();
                }
            });
            Thread.ofPlatform().start(prefetcher);
            assertThat(running.await(30, TimeUnit.SECONDS)).isTrue();
            shmem.free(dest);
            assertThatThrownBy(() -> prefetcher.get(30, TimeUnit.SECONDS))
                    .hasCauseInstanceOf(IllegalStateException.class);
        });
    }

    @ParameterizedTest
    @ValueSource(strings = {TestJob.UCX, TestJob.TWO_HOSTS})
    void anInterruptedGetFinishesAndKeepsTheInterrupt(String settings) {
        TestJob.run(2, settings, shmem -> {
            int bytes = 64 << 20;
            SymmetricBytes source = shmem.mallocBytes(bytes), dest = shmem.mallocBytes(bytes);
            source.fill((byte) 7);
            shmem.barrierAll();
            Thread.currentThread().interrupt();
            shmem.get(dest, source, bytes, 1 - shmem.myPe());
            assertThat(Thread.interrupted()).isTrue();
            assertThat(dest.segment().mismatch(source.segment())).isEqualTo(-1);
        });
    }

    /** Within a host, puts are stores while atomics go through the network, so only the fence keeps their order. */
    @Test
    void aFenceOrdersAtomicsAndPutsThatTakeDifferentTransports() {
        TestJob.run(3, TestJob.TWO_HOSTS, shmem -> {
            SymmetricLongs words = shmem.mallocLongs(2);
            Span<Long> old = Span.of(new long[1]);
            for (long round = 1; round <= 200; round++) {
                if (shmem.myPe() == 0) {
                    if (round % 2 == 0) {
                        shmem.atomicSet(words, 0, round, 2);
                    } else {
                        shmem.atomicSwapNbi(old, words, 0, round, 2);
                    }
                    shmem.fence();
                    shmem.p(words, 1, round, 2);
                } else if (shmem.myPe() == 2) {
                    shmem.waitUntil(words, 1, Cmp.GE, round);
                    assertThat(words.get(0)).isGreaterThanOrEqualTo(round);
                }
            }
        });
    }

    @OnEveryRoute
    void aFenceOrdersAnAtomicAndAPutToThePeItself(String settings) {
        TestJob.run(2, settings, shmem -> {
            SymmetricLongs word = shmem.mallocLongs(1);
            for (int round = 0; round < 50; round++) {
                shmem.atomicSet(word, 0, 1, shmem.myPe());
                shmem.fence();
                shmem.p(word, 0, 2, shmem.myPe());
                shmem.quiet();
                assertThat(word.get(0)).isEqualTo(2);
            }
        });
    }

    @OnEveryRoute
    void emptyBlocksNeedNoStrideAndMoveNothing(String settings) {
        TestJob.run(2, settings, shmem -> {
            int peer = 1 - shmem.myPe();
            SymmetricLongs array = shmem.mallocLongs(4);
            array.fill(peer);
            shmem.barrierAll();
            shmem.ibput(array, array, 0, 0, 0, 3, peer);
            shmem.ibget(array, array, 0, 0, 0, 3, peer);
            shmem.barrierAll();
            assertThat(array.toArray()).containsOnly(peer);
        });
    }

    @Concurrent
    @ParameterizedTest
    @ValueSource(strings = {"spml_ucx_timeout", "shmem_base_timeout"})
    void eitherTimeoutEndsASignalToASilentPeerOnCurrentUcx(String timeout) throws Exception {
        ProcessBuilder job = Launch.scenarioCommand(
                "-n 2 --mca spml ucx --mca spml_ucx_writes nic --mca " + timeout + " 3",
                "NetworkPrograms.signalsASilentPeer");
        job.environment().put("CONDA_PREFIX", Needs.clusterPrefix("conda").toString());
        Run.Result result = new Run(job).await(Duration.ofSeconds(50));
        assertThat(result.status()).isNotZero();
        assertThat(result.err()).contains(timeout);
    }
}
