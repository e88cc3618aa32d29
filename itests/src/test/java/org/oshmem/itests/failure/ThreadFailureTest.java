package org.oshmem.itests.failure;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import java.io.IOException;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.CyclicBarrier;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.oshmem.Cmp;
import org.oshmem.JobFailedException;
import org.oshmem.Shmem;
import org.oshmem.SymmetricLongs;
import org.oshmem.itests.support.Run;
import org.oshmem.itests.support.TestJob;

/** Jobs of threads that go wrong end promptly, and name the PE. */
@Timeout(30)
class ThreadFailureTest {
    private static JobFailedException failureOf(int n, String settings, Shmem.Program program) {
        Throwable thrown = catchThrowable(() -> TestJob.run(n, settings, program));
        assertThat(thrown).isInstanceOf(JobFailedException.class);
        return (JobFailedException) thrown;
    }

    /** A barrier will not do: a PE that is slow to leave it would hear of the failure there. */
    private static void meetOutsideTheLibrary(CyclicBarrier all) throws Exception {
        all.await(20, TimeUnit.SECONDS);
    }

    @Test
    void aThrowEndsEveryKindOfWait() {
        IOException cause = new IOException("disk");
        AtomicInteger released = new AtomicInteger();
        CyclicBarrier allocated = new CyclicBarrier(5);
        JobFailedException failure = failureOf(5, "", shmem -> {
            SymmetricLongs word = shmem.mallocLongs(1);
            try {
                meetOutsideTheLibrary(allocated);
                switch (shmem.myPe()) {
                    case 0 -> shmem.barrierAll();
                    case 1 -> shmem.waitUntil(word, 0, Cmp.EQ, 1);
                    case 2 -> Thread.sleep(60_000);
                    case 3 -> throw cause;
                    default -> {
                        while (shmem.g(word, 0, 3) == 0) {
                            Thread.onSpinWait();
                        }
                    }
                }
            } finally {
                released.incrementAndGet();
            }
        });
        assertThat(failure.pe()).isEqualTo(3);
        assertThat(failure).hasMessage("PE 3 threw java.io.IOException: disk").hasCause(cause);
        assertThat(released).hasValue(5);
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "scoll=basic"})
    void aPeThatLeavesEarlyIsNamed(String settings) {
        JobFailedException failure = failureOf(4, settings, shmem -> {
            if (shmem.myPe() != 2) {
                shmem.barrierAll();
            }
        });
        assertThat(failure.pe()).isEqualTo(2);
        assertThat(failure).hasMessageContaining("PE 2 left the job").hasMessageContaining("barrierAll()");
    }

    @Test
    void aWaitForASlowPeOrALocalThreadIsNoFailure() {
        TestJob.run(3, "", shmem -> {
            SymmetricLongs word = shmem.mallocLongs(1);
            if (shmem.myPe() == 0) {
                shmem.waitUntil(word, 0, Cmp.EQ, 1);
                Thread.ofPlatform().start(() -> {
                    LockSupport.parkNanos(2_000_000_000L);
                    shmem.atomicSet(word, 0, 2, 0);
                });
                shmem.waitUntil(word, 0, Cmp.EQ, 2);
                assertThat(word.get(0)).isEqualTo(2);
            } else if (shmem.myPe() == 1) {
                Thread.sleep(2000);
                shmem.atomicSet(word, 0, 1, 0);
            }
        });
    }

    @ParameterizedTest
    @CsvSource({"'',1,2", "'',1,900", "'',800,900", "scoll=basic,1,2"})
    void differentCountsGiveBothCallsAndWriteNothing(String settings, int usual, int odd) {
        List<long[]> dests = new CopyOnWriteArrayList<>();
        CyclicBarrier allocated = new CyclicBarrier(3);
        JobFailedException failure = failureOf(3, settings, shmem -> {
            SymmetricLongs dest = shmem.mallocLongs(2700), source = shmem.mallocLongs(2700);
            source.fill(1);
            try {
                meetOutsideTheLibrary(allocated);
                shmem.world().alltoall(dest, source, shmem.myPe() == 1 ? odd : usual);
            } finally {
                dests.add(dest.toArray());
            }
        });
        assertThat(failure)
                .hasMessageContaining("collective calls differ")
                .hasMessageContaining("count " + usual + ")")
                .hasMessageContaining("count " + odd + ")");
        assertThat(dests).hasSize(3).allSatisfy(dest -> assertThat(dest).containsOnly(0));
    }

    @Test
    void anInterruptInACollectiveFailsTheJob() {
        assertThat(failureOf(2, "", shmem -> {
                    if (shmem.myPe() == 1) {
                        Thread.currentThread().interrupt();
                        shmem.barrierAll();
                    }
                    Thread.sleep(60_000);
                }))
                .hasMessage("PE 1 was interrupted in barrierAll()");
    }

    @Test
    void aSecondThreadInACollectiveIsRefused() {
        CountDownLatch refused = new CountDownLatch(1);
        TestJob.run(2, "", shmem -> {
            if (shmem.myPe() == 0) {
                Thread first = Thread.ofPlatform().start(shmem::barrierAll);
                Run.until(() -> first.getState() == Thread.State.TIMED_WAITING);
                assertThatThrownBy(shmem::barrierAll).hasMessageContaining("another thread is in barrierAll()");
                refused.countDown();
                assertThat(first.join(Duration.ofSeconds(20))).isTrue();
            } else {
                assertThat(refused.await(20, TimeUnit.SECONDS)).isTrue();
                shmem.barrierAll();
            }
        });
    }

    @Test
    void jobsRunSideBySideAndAfterAFailure() throws Exception {
        failureOf(2, "", _ -> {
            throw new IllegalStateException();
        });
        Callable<Long> job = () -> {
            AtomicLong total = new AtomicLong();
            Shmem.run(3, shmem -> {
                SymmetricLongs counter = shmem.mallocLongs(1);
                shmem.atomicInc(counter, 0, 0);
                shmem.barrierAll();
                total.set(shmem.g(counter, 0, 0));
            });
            return total.get();
        };
        try (ExecutorService pool = Executors.newFixedThreadPool(4)) {
            for (Future<Long> result : pool.invokeAll(Collections.nCopies(12, job), 25, TimeUnit.SECONDS)) {
                assertThat(result.get()).isEqualTo(3);
            }
        }
    }
}
