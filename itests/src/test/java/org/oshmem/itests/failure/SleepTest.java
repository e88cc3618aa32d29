package org.oshmem.itests.failure;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.concurrent.atomic.AtomicReferenceArray;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.oshmem.Cmp;
import org.oshmem.JobFailedException;
import org.oshmem.Shmem;
import org.oshmem.Span;
import org.oshmem.SymmetricLongs;
import org.oshmem.itests.program.Launch;
import org.oshmem.itests.support.Concurrent;
import org.oshmem.itests.support.Run;
import org.oshmem.itests.support.TestJob;

/** Waits that sleep until they are woken end as others do, and stay in the stall detector's sight. */
@Concurrent
class SleepTest {
    private static final int PES = 8;

    private final AtomicReferenceArray<Thread> threads = new AtomicReferenceArray<>(PES);

    /** PE 0 goes on only once all the others sleep. */
    private void withALatePe(Shmem shmem, Runnable ofLatePe, Runnable ofOthers) throws InterruptedException {
        threads.set(shmem.myPe(), Thread.currentThread());
        shmem.barrierAll();
        for (long start = System.nanoTime(); shmem.myPe() == 0 && !areOthersAsleep(); Thread.sleep(50)) {
            assertThat(System.nanoTime() - start).isLessThan(30_000_000_000L);
        }
        (shmem.myPe() == 0 ? ofLatePe : ofOthers).run();
    }

    private boolean areOthersAsleep() {
        return IntStream.range(1, PES)
                .allMatch(pe -> Stream.of(threads.get(pe).getStackTrace())
                        .anyMatch(frame -> frame.getMethodName().equals("lieDown")));
    }

    @Test
    void eachKindOfWaitSleepsAndEnds() {
        TestJob.run(PES, "", shmem -> {
            SymmetricLongs words = shmem.mallocLongs(3);
            SymmetricLongs lock = shmem.mallocLongs(1);
            Consumer<Consumer<Integer>> forOthers =
                    action -> IntStream.range(1, PES).forEach(action::accept);
            withALatePe(shmem, shmem::barrierAll, shmem::barrierAll);
            withALatePe(shmem, () -> shmem.mallocLongs(1), () -> shmem.mallocLongs(1));
            withALatePe(
                    shmem,
                    () -> forOthers.accept(pe -> shmem.p(words, 2, 7, pe)),
                    () -> assertThat(shmem.waitUntilAny(words, null, Cmp.EQ, 7)).isEqualTo(2));
            long[] data = {shmem.myPe() == 0 ? 9 : 0};
            withALatePe(
                    shmem,
                    () -> forOthers.accept(pe ->
                            shmem.world().exchange().send(Span.of(data), pe).run()),
                    () -> shmem.world().exchange().recv(Span.of(data), 0).run());
            assertThat(data).containsExactly(9);
            if (shmem.myPe() == 0) {
                shmem.setLock(lock, 0);
            }
            withALatePe(shmem, () -> shmem.clearLock(lock, 0), () -> {
                shmem.setLock(lock, 0);
                shmem.clearLock(lock, 0);
            });
        });
    }

    private void assertFails(Consumer<Shmem> ofLatePe, String reason) {
        assertThatThrownBy(() -> TestJob.run(
                        PES, "", shmem -> withALatePe(shmem, () -> ofLatePe.accept(shmem), shmem::barrierAll)))
                .isInstanceOf(JobFailedException.class)
                .hasMessageContaining(reason);
    }

    @Test
    void sleepersHearOfAnotherCallADepartureAndAnInterrupt() {
        assertFails(shmem -> shmem.mallocLongs(1), "collective calls differ");
        assertFails(_ -> {}, "PE 0 left the job");
        assertFails(
                _ -> {
                    threads.get(3).interrupt();
                    assertThatCode(() -> threads.get(3).join(30_000)).doesNotThrowAnyException();
                },
                "PE 3 was interrupted");
    }

    @Test
    void aDeadlockOfSleepersIsProved() throws Exception {
        Run.Result result = Launch.scenario(
                        "-n " + PES + " --threads", "StallPrograms.twoLocksInOppositeOrderAmongMany")
                .await();
        assertThat(result.status()).as("%s", result).isEqualTo(1);
        assertThat(result.err())
                .contains("deadlock: PEs 0-1 wait for each other")
                .doesNotContain("The job goes on");
    }
}
