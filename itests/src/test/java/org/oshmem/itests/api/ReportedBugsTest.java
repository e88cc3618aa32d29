package org.oshmem.itests.api;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import org.oshmem.Context;
import org.oshmem.JobFailedException;
import org.oshmem.MessageGroup;
import org.oshmem.Op;
import org.oshmem.Shmem;
import org.oshmem.Span;
import org.oshmem.SymmetricBytes;
import org.oshmem.SymmetricInts;
import org.oshmem.SymmetricLongs;
import org.oshmem.itests.model.CollectiveModel;
import org.oshmem.itests.program.Launch;
import org.oshmem.itests.program.ReportedBugPrograms;
import org.oshmem.itests.program.RunningJob;
import org.oshmem.itests.program.Scenarios;
import org.oshmem.itests.support.Concurrent;
import org.oshmem.itests.support.OnEveryRoute;
import org.oshmem.itests.support.OnEveryTransport;
import org.oshmem.itests.support.OnLaunchedTransports;
import org.oshmem.itests.support.Run;
import org.oshmem.itests.support.TestJob;
import org.oshmem.testkit.model.Bytes;

/** What users of Open MPI, SOS, NVSHMEM, NCCL and rocSHMEM have reported against those, on each of our transports. */
class ReportedBugsTest {
    private static Run.Result launch(String options, String settings, String scenario) throws Exception {
        return Launch.scenario(options + TestJob.options(settings), scenario).await();
    }

    private static String failureOf(int n, String settings, Shmem.Program program) {
        Throwable thrown = catchThrowable(() -> TestJob.run(n, settings, program));
        assertThat(thrown).isInstanceOf(JobFailedException.class);
        return thrown.getMessage();
    }

    @OnLaunchedTransports
    @Concurrent
    void aRingOfPutsWorksWithNoWarning(String settings) throws Exception {
        assertThat(launch("-n 4", settings, "ReportedBugPrograms.ring")
                        .assertQuietSuccess()
                        .lines())
                .containsExactlyInAnyOrder("0<3", "1<0", "2<1", "3<2");
    }

    @OnLaunchedTransports
    @Concurrent
    void fiftyJobsEndQuietlyEvenWithHandlesLeftOpen(String settings) throws Exception {
        for (int n : new int[] {1, 4}) {
            List<String> pids = launch("-n " + n + " -Djobs=50", settings, "ReportedBugPrograms.manyJobs")
                    .assertQuietSuccess()
                    .lines();
            assertThat(pids)
                    .hasSize(50 * n)
                    .noneMatch(pid -> ProcessHandle.of(Long.parseLong(pid)).isPresent());
        }
    }

    @OnLaunchedTransports
    @Concurrent
    void globalExitKeepsTheLastLineAndGivesItsStatus(String settings) throws Exception {
        for (int status : new int[] {0, 7}) {
            assertThat(launch("-n 3 -Dstatus=" + status, settings, "globalExit"))
                    .isEqualTo(new Run.Result(status, "last words\n", ""));
        }
    }

    @OnEveryRoute
    void atomicsNeedNoHelpFromTheirTarget(String settings) {
        for (boolean polls : new boolean[] {true, false}) {
            CountDownLatch finished = new CountDownLatch(1);
            TestJob.run(2, settings, shmem -> {
                SymmetricLongs word = shmem.mallocLongs(1);
                if (shmem.myPe() == 1) {
                    IntStream.range(0, 1000)
                            .forEach(i ->
                                    assertThat(shmem.atomicFetchInc(word, 0, 0)).isEqualTo(i));
                    finished.countDown();
                } else if (polls) {
                    Run.until(() -> word.get(0) == 1000);
                }
                assertThat(finished.await(60, TimeUnit.SECONDS)).isTrue();
                assertThat(shmem.g(word, 0, 0)).isEqualTo(1000);
            });
        }
    }

    @OnEveryRoute
    void collectivesOfNothingWriteNothingAndLeaveNoTrace(String settings) {
        TestJob.run(4, settings, shmem -> {
            CollectiveModel model = new CollectiveModel(shmem, 4);
            model.checkEveryKind(shmem.world(), 0);
            model.checkEveryKind(shmem.world(), 3);
            SymmetricInts dest = shmem.mallocInts(6), source = shmem.mallocInts(3);
            IntStream.range(0, 3).forEach(i -> source.set(i, 10 * shmem.myPe() + i));
            assertThat(shmem.world().collect(dest, source, new int[] {0, 3, 0, 2}[shmem.myPe()]))
                    .isEqualTo(5);
            assertThat(dest.toArray()).containsExactly(10, 11, 12, 30, 31, 0);
        });
    }

    @OnEveryRoute
    void fetchAddsOnAnOpenContextAllCount(String settings) {
        TestJob.run(4, settings, shmem -> {
            SymmetricLongs word = shmem.mallocLongs(1);
            Context context = shmem.createContext();
            IntStream.range(0, 1000).forEach(_ -> context.atomicFetchAdd(word, 0, 1, 0));
            shmem.barrierAll();
            assertThat(shmem.g(word, 0, 0)).isEqualTo(4000);
        });
    }

    @OnLaunchedTransports
    @Concurrent
    void aCapFromTheEnvironmentFailsOnlyWhatPassesIt(String settings) throws Exception {
        assertThat(launch("-n 2 -x SHMEM_SYMMETRIC_SIZE=1.5m", settings, "ReportedBugPrograms.allocateUnderACap")
                        .assertQuietSuccess()
                        .lines())
                .hasSize(2)
                .allSatisfy(line -> assertThat(line)
                        .contains("OutOfSymmetricMemoryException", "1 TiB", "cap of 1.5 MiB", "SHMEM_SYMMETRIC_SIZE"));
        ProcessBuilder bad = Launch.scenarioCommand("-n 2" + TestJob.options(settings), "ReportedBugPrograms.ring");
        bad.environment().put("SHMEM_SYMMETRIC_SIZE", "abc");
        Run.Result refused = new Run(bad).await();
        assertThat(refused.status()).isEqualTo(1);
        assertThat(refused.out() + refused.err())
                .startsWith("oshmem: ")
                .contains("\"abc\"", "SHMEM_SYMMETRIC_SIZE")
                .hasLineCount(1);
    }

    @OnLaunchedTransports
    @Concurrent
    void aSmallDevShmDoesNotMatter(String settings) throws Exception {
        ProcessBuilder job =
                Launch.scenarioCommand("-n 3" + TestJob.options(settings), "ReportedBugPrograms.touchEveryPage");
        job.command()
                .addAll(
                        0,
                        List.of(
                                "unshare",
                                "--map-root-user",
                                "--mount",
                                "sh",
                                "-c",
                                "mount -t tmpfs -o size=64m none /dev/shm && exec \"$@\"",
                                "sh"));
        assertThat(new Run(job).await().assertQuietSuccess().lines()).containsExactlyInAnyOrder("1", "2", "3");
    }

    @OnLaunchedTransports
    void teamsHaveNoLimitAndLeakNothing(String settings) throws Exception {
        assertThat(launch("-n 2", settings, "manyTeams").assertQuietSuccess().lines())
                .containsExactly("0", "0");
    }

    @OnEveryRoute
    void initNestsAndOldHandlesThrow(String settings) {
        TestJob.run(2, settings, outer -> {
            SymmetricLongs old = outer.mallocLongs(1);
            Shmem.init().close();
            outer.p(old, 0, 5, 1 - outer.myPe());
            outer.barrierAll();
            assertThat(old.get(0)).isEqualTo(5);
            outer.close();
            try (Shmem again = Shmem.init()) {
                Scenarios.countOnOneWord(again);
                assertThatThrownBy(() -> outer.p(old, 0, 1, 0)).isInstanceOf(IllegalStateException.class);
                assertThatThrownBy(() -> again.p(old, 0, 1, 0))
                        .isInstanceOf(RuntimeException.class)
                        .hasMessageContaining("job");
                again.barrierAll();
                if (again.myPe() == 0) {
                    System.setProperty("oshmem.mca.shmem_base_symmetric_size", "1m");
                    try {
                        assertThatThrownBy(Shmem::init)
                                .hasMessageContaining(
                                        "A nested Shmem.init asks for [shmem_base_symmetric_size = 1048576]");
                    } finally {
                        System.clearProperty("oshmem.mca.shmem_base_symmetric_size");
                    }
                }
            }
        });
    }

    @OnEveryRoute
    @Concurrent
    void anAllocationThatDiffersGivesEachPesCall(String settings) {
        assertThat(failureOf(2, settings, shmem -> shmem.mallocLongs(10 + shmem.myPe())))
                .contains("PE 0 called malloc(long, 10)", "PE 1 called malloc(long, 11)");
        assertThat(failureOf(2, settings, shmem -> {
                    SymmetricInts data = shmem.mallocInts(1);
                    if (shmem.myPe() == 0) {
                        shmem.mallocInts(1);
                    } else {
                        shmem.world().reduce(Op.SUM, data, data, 1);
                    }
                }))
                .contains("PE 0 called malloc(int, 1)", "PE 1 called reduce(SUM");
    }

    @OnEveryRoute
    @Concurrent
    void messageSizesThatDifferAreBothGiven(String settings) {
        for (int[] sizes : new int[][] {
            {1024, 512}, {1024, 2048}, {1, 0}, {16 << 20, 512}, {16 << 20, 8 << 20}, {8 << 20, 16 << 20}
        }) {
            assertThat(failureOf(2, settings, shmem -> {
                        SymmetricBytes source = shmem.mallocBytes(sizes[0]);
                        MessageGroup group = shmem.world().exchange();
                        (shmem.myPe() == 0 ? group.send(source, 1) : group.recv(Span.of(new byte[sizes[1]]), 0)).run();
                    }))
                    .contains("PE 0 sent " + sizes[0] + " bytes, but PE 1 receives " + sizes[1] + " bytes");
        }
    }

    @OnEveryTransport
    void aLargeSwapCompletesIfEitherPeGroupsItsMessages(String settings) {
        TestJob.run(2, settings, shmem -> {
            ReportedBugPrograms.swap(shmem, 2);
            ReportedBugPrograms.swap(shmem, 1);
        });
    }

    /** In a JVM of its own: JUnit's threads would keep the runtime from proving the deadlock. */
    @OnLaunchedTransports
    @Concurrent
    void aLargeSwapInWhichBothSendFirstIsADeadlock(String settings) throws Exception {
        Run.Result result = launch("-n 2 --threads", settings, "ReportedBugPrograms.bothSendFirst");
        assertThat(result.status()).isEqualTo(1);
        assertThat(result.err())
                .contains(
                        "deadlock: PEs 0-1 wait for each other",
                        "PE 0: in exchange().send(",
                        "ReportedBugPrograms.java:");
    }

    @OnLaunchedTransports
    @Concurrent
    void aPeKilledAmidReductionsIsNamed(String settings) throws Exception {
        RunningJob job = RunningJob.start(TestJob.options(settings), 4, "runForEver");
        job.pes().get(2).destroyForcibly();
        assertThat(job.launcher().await(Duration.ofSeconds(30)).err())
                .isEqualTo("oshmem: PE 2 was killed by SIGKILL (status 137)\n");
        assertThat(job.launcher().process.exitValue()).isEqualTo(137);
        job.assertNothingIsLeft();
    }

    @OnLaunchedTransports
    @Concurrent
    void thePesGoWithTheLauncher(String settings) throws Exception {
        for (boolean forcibly : new boolean[] {false, true}) {
            RunningJob job = RunningJob.start(TestJob.options(settings), 3, "runForEver");
            ProcessHandle launcher = job.launcher().process.toHandle();
            assertThat(forcibly ? launcher.destroyForcibly() : launcher.destroy())
                    .isTrue();
            assertThat(job.launcher().await(Duration.ofSeconds(30)).status()).isEqualTo(forcibly ? 137 : 143);
            job.assertNothingIsLeft();
        }
    }

    @OnEveryRoute
    void droppedBuffersAndFreedArraysCrashNothing(String settings) {
        int words = 100_000;
        TestJob.run(2, settings, shmem -> {
            int peer = 1 - shmem.myPe();
            SymmetricLongs remote = shmem.mallocLongs(2L * words);
            for (long round = 1; round <= 3; round++) {
                long[] values = new Random(round).longs(2L * words).toArray();
                shmem.putNbi(remote, Span.of(values.clone()), words, peer);
                shmem.putNbi(remote.slice(words, words), directCopyOf(values, words), words, peer);
                shmem.getNbi(directCopyOf(values, words), remote, words, peer);
                shmem.getNbi(Span.of(new long[words]), remote, words, peer);
                System.gc();
                Span<Long> reused = directCopyOf(new long[2 * words], words);
                shmem.barrierAll();
                assertThat(Arrays.equals(remote.toArray(), values))
                        .as("the data have arrived")
                        .isTrue();
                assertThat(Bytes.read(reused)).containsOnly(0);
                shmem.barrierAll();
            }
            shmem.free(remote);
            assertThatThrownBy(() -> shmem.p(remote, 0, 1, peer)).hasMessageContaining("freed");
            assertThatThrownBy(() -> remote.get(0)).hasMessageContaining("freed");
        });
    }

    private static Span<Long> directCopyOf(long[] values, int from) {
        Span<Long> direct = Span.ofLongs(MemorySegment.ofBuffer(ByteBuffer.allocateDirect(8 * (values.length - from))));
        direct.copyFrom(Span.of(values).slice(from, values.length - from));
        return direct;
    }
}
