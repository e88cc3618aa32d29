package org.oshmem.itests.failure;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.OutputStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.oshmem.itests.program.Launch;
import org.oshmem.itests.program.StallPrograms;
import org.oshmem.itests.support.OnEveryTransport;
import org.oshmem.itests.support.Run;
import org.oshmem.itests.support.TestJob;

/**
 * A job is ended as deadlocked only on proof. Each job here has a JVM of its own, because JUnit's threads might run the
 * program's code for all that the runtime can tell.
 */
class DeadlockTest {
    private static final String RING = "deadlock: PEs 0-1 wait for each other";

    private static String failureOf(String options, String program) throws Exception {
        Run.Result result = Launch.scenario(options, "StallPrograms." + program).await();
        assertThat(result.status()).as("%s", result).isEqualTo(1);
        assertThat(result.err()).doesNotContain("The job goes on");
        return result.err();
    }

    @ParameterizedTest
    @CsvSource({"twoTeamsInOppositeOrder,-n 2 --threads", "nonBlockingCallsInOppositeOrder,-n 2"})
    void callsOnTwoTeamsInOppositeOrderAreADeadlock(String program, String options) throws Exception {
        assertThat(failureOf(options, program))
                .contains(
                        RING,
                        "PE 0: in barrier() at StallPrograms.java:",
                        "PE 1: in barrierAll() at StallPrograms.java:");
    }

    /** The threads of the transports, and of the delays that are put on top, are not the program's. */
    @OnEveryTransport
    void twoLocksTakenInOppositeOrderAreADeadlock(String settings) throws Exception {
        String options = TestJob.options(settings.equals(TestJob.UCX) ? settings + " spml_chaos_seed=1" : settings);
        assertThat(failureOf("-n 2 --threads" + options, "twoLocksInOppositeOrder"))
                .contains(RING, "PE 0: in a lock at StallPrograms.java:");
    }

    @Test
    void aWaitThatNobodyIsLeftToEndFails() throws Exception {
        assertThat(failureOf("-n 3 --threads", "oneLeavesAndTheOthersWaitOnAWord"))
                .contains("PE 1 left the job", "waitUntil(long[1]#1, 0, EQ, 1)");
    }

    @ParameterizedTest
    @CsvSource({"true,20," + RING, "false,6,has waited 6 s (shmem_base_timeout)"})
    void aCaughtOutOfMemoryErrorEndsNeitherDetectionNorTimeouts(boolean ends, int timeout, String expected)
            throws Exception {
        Run.Result result = Launch.scenario(
                        "-n 2 -J-Xmx16m --mca shmem_base_end_deadlocks " + ends + " --mca shmem_base_timeout "
                                + timeout,
                        "StallPrograms.bothReceiveAfterTheHeapWasFull")
                .await();
        assertThat(result.status()).isEqualTo(1);
        assertThat(result.err()).contains(expected, "PE 0: in exchange().recv(long[1], 1) at StallPrograms.java:");
        assertThat(result.err().contains("because shmem_base_end_deadlocks is false"))
                .isEqualTo(!ends);
    }

    @ParameterizedTest
    @CsvSource({
        "virtual,message,-n 2,may be running virtual threads,got 7",
        "common,flag,-n 2,has other threads,got 1",
        "new,message,-n 2 --threads,has other threads,got 7",
        "pooled,message,-n 2 --threads,has other threads,got 7"
    })
    void waitsThatAnotherThreadWillEndAreReportedAndTheJobGoesOn(
            String thread, String what, String options, String doubt, String output) throws Exception {
        Run run = new Run(Run.program(options, StallPrograms.class, thread, what));
        try (OutputStream _ = run.process.getOutputStream()) {
            run.awaitError("The job goes on, because PE 0 " + doubt);
        }
        Run.Result result = run.await();
        assertThat(result.status()).as("%s", result).isZero();
        assertThat(result.lines()).containsExactly(output);
        assertThat(result.err()).containsOnlyOnce("Possible hang").contains(" at StallPrograms.java:");
    }

    @ParameterizedTest
    @ValueSource(ints = {3, 4})
    void aLateMessageIsNeitherAMismatchNorADeadlock(int seed) {
        TestJob.run(2, "spml_chaos_seed=" + seed + " spml_chaos_delay=200000", StallPrograms::broadcastsAndBarriers);
    }
}
