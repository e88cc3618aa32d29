package org.oshmem.itests.failure;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.oshmem.JobFailedException;
import org.oshmem.Op;
import org.oshmem.SymmetricDoubles;
import org.oshmem.SymmetricLongs;
import org.oshmem.Team;
import org.oshmem.itests.program.Launch;
import org.oshmem.itests.program.Scenarios;
import org.oshmem.itests.program.StallPrograms;
import org.oshmem.itests.support.OnEveryRoute;
import org.oshmem.itests.support.OnEveryTransport;
import org.oshmem.itests.support.Run;
import org.oshmem.itests.support.TestJob;

/** A job that stands still says where each PE is, and who holds it up. */
class StallTest {
    private static void assertNamesTheSlowPe(String report) {
        assertThat(report)
                .containsPattern("PE 2: running its own code at StallPrograms.java:\\d+\n")
                .containsPattern("PE 3: in waitUntil\\(long\\[1]#2, 0, EQ, 1\\) at StallPrograms.java:\\d+\n")
                .containsPattern("PEs 0-1: in reduce\\(SUM, .*count 4\\) at StallPrograms.java:\\d+\n")
                .containsOnlyOnce("Not arrived: PEs 2-3.");
    }

    @Test
    void aLongWaitIsReportedOnceAndTheJobGoesOn() throws Exception {
        Run.Result result = Launch.scenario(
                        "-n 4 -Dsleep=4000 --mca shmem_base_stall_warn 2", "StallPrograms.oneIsSlow")
                .await();
        assertThat(result.status()).isZero();
        assertNamesTheSlowPe(result.err());
    }

    @OnEveryRoute
    void aTimeoutFailsTheJobWithTheReport(String settings) {
        TestJob.options(settings);
        Throwable thrown =
                catchThrowable(() -> TestJob.run(4, settings + " shmem_base_timeout=2", StallPrograms::oneIsSlow));
        assertThat(thrown).hasMessageContaining("has waited 2 s (shmem_base_timeout)");
        assertNamesTheSlowPe(thrown.getMessage());
        assertThat(((JobFailedException) thrown).pe()).isEqualTo(2);
    }

    @ParameterizedTest
    @ValueSource(strings = {"", " --threads"})
    void theCommandsTimeoutGives110AndTheReport(String options) throws Exception {
        Run.Result result = Launch.scenario("-n 4 --timeout 6" + options, "StallPrograms.oneIsSlow")
                .await();
        assertThat(result.status()).isEqualTo(110);
        assertThat(result.err()).startsWith("oshmem: the job ran past its timeout of 6 s:\n");
        assertNamesTheSlowPe(result.err());
    }

    @Test
    void aProgramThatNeverJoinsStillTimesOut(@TempDir Path folder) throws Exception {
        Path program = Files.writeString(
                folder.resolve("Idle.java"), "void main() throws Exception { Thread.sleep(600_000); }");
        assertThat(Run.oshmem("run -n 2 --timeout 1", program))
                .isEqualTo(new Run.Result(110, "", "oshmem: the job ran past its timeout of 1 s\n"));
    }

    @Test
    void aPeThatIsLateForInitIsNamed(@TempDir Path folder) throws Exception {
        Path program = Files.writeString(
                folder.resolve("Late.java"),
                "void main() throws Exception { if (System.in.read() < 0) Thread.sleep(600_000); org.oshmem.Shmem.init(); }");
        Run.Result result = new Run(Run.command("run -n 2 --mca shmem_base_timeout 1", program)
                        .redirectInput(program.toFile()))
                .await();
        assertThat(result.err()).contains("PE 0: in init() at Late.java:1", "Not arrived: PE 1.");
    }

    @Test
    void aStoppedPeIsNamed() throws Exception {
        Run.Result result = Launch.scenario("-n 3 --mca shmem_base_timeout 3", "StallPrograms.firstIsStopped")
                .await();
        assertThat(result.status()).isEqualTo(1);
        assertThat(result.err()).contains("PE 0: no answer", "PEs 1-2: in barrierAll()", "Not arrived: PE 0.");
    }

    /** These algorithms compare nothing by themselves: unchecked, each of these calls would return. */
    @ParameterizedTest
    @CsvSource({
        "kind,inscan(,exscan(",
        "type,long[,double[",
        "count,count 2),count 3)",
        "root,root 0),root 1)",
        "op,reduce(SUM,reduce(MAX"
    })
    void theCheckComparesEveryArgumentBeforeAnythingIsWritten(String differing, String first, String second) {
        List<long[]> dests = new CopyOnWriteArrayList<>();
        assertThatThrownBy(() -> TestJob.run(2, "scoll=basic shmem_base_check=true", shmem -> {
                    SymmetricLongs dest = shmem.mallocLongs(4), source = shmem.mallocLongs(4);
                    SymmetricDoubles doubles = shmem.mallocDoubles(4);
                    source.fill(1);
                    Team world = shmem.world();
                    int me = shmem.myPe();
                    try {
                        switch (me == 0 && differing.matches("kind|type") ? "inscan" : differing) {
                            case "inscan" -> world.inscan(Op.SUM, dest, source, 2);
                            case "kind" -> world.exscan(Op.SUM, dest, source, 2);
                            case "type" -> world.inscan(Op.SUM, doubles, doubles, 2);
                            case "count" -> world.reduce(Op.SUM, dest, source, 2 + me);
                            case "root" -> world.broadcast(dest, source, 2, me);
                            default -> world.reduce(me == 0 ? Op.SUM : Op.MAX, dest, source, 2);
                        }
                    } finally {
                        dests.add(dest.toArray());
                    }
                }))
                .hasMessageContainingAll("collective calls differ", first, second);
        assertThat(dests).hasSize(2).allSatisfy(dest -> assertThat(dest).containsOnly(0));
    }

    @OnEveryTransport
    void theCheckLetsMatchingCallsPass(String settings) {
        TestJob.run(3, settings + " shmem_base_check=true", Scenarios::collectiveModel);
    }
}
