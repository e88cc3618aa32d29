package org.oshmem.itests.network;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.oshmem.itests.program.LifePrograms;
import org.oshmem.itests.support.Cluster;
import org.oshmem.itests.support.Concurrent;
import org.oshmem.itests.support.Run;

/** How the tasks of a real mpirun join their job and leave it. */
@Concurrent
class PmixLifeTest {
    private static final Duration SOON = Duration.ofSeconds(60);

    @Test
    void aChildRunsAloneAndAllPesSeeAGlobalExit() throws Exception {
        ProcessBuilder job = LifePrograms.java("parent");
        job.command().addAll(0, List.of("sh", "-c", "\"$@\"; exit $?", "sh"));
        Run.Result result = Cluster.start("conda", 1, job).await(SOON);
        assertThat(result.lines())
                .as(result.err())
                .containsExactlyInAnyOrder("child is PE 0 of 1", "sum 2", "sum 2", "OptionalInt[-2]");
        assertThat(result.err()).containsOnlyOnce("starts a separate job of threads, inside one of the 2 PEs");
        assertThat(result.status()).isEqualTo(-2 & 0xff);
    }

    @Test
    void aProgramMayStartAgainAndOutliveAFailureThatItCaught() throws Exception {
        Run.Result result =
                Cluster.start("conda", 1, LifePrograms.java("recover")).await(SOON);
        assertThat(result.lines()).as(result.err()).containsExactly("sum 2", "sum 2", "saved");
        assertThat(result.status()).isZero();
    }

    /** The first fails before the task has connected to PMIx, and the second between two fences. */
    @ParameterizedTest
    @CsvSource({"conda,export OMPI_MCA_scoll_sm_priorty=1,scoll_sm_priority", "system,cd /proc,monitor_trace_dir"})
    void aTaskThatCannotStartEndsTheJob(String which, String fault, String message, @TempDir Path folder)
            throws Exception {
        ProcessBuilder job =
                LifePrograms.java("sum", "-Doshmem.mca.monitor_trace_dir=trace").directory(folder.toFile());
        // The shell hides the exit status, as srun does, so only an abort can end the job.
        String script = "[ $PMIX_RANK = 0 ] || " + fault + "; \"$@\"; exec sleep 600";
        job.command().addAll(0, List.of("sh", "-c", script, "sh"));
        Run.Result result = Cluster.start(which, 1, job).await(SOON);
        assertThat(result.status()).isEqualTo(1);
        assertThat(result.err()).contains(message);
    }
}
