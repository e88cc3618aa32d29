package org.oshmem.itests.network;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.oshmem.itests.program.Launch;
import org.oshmem.itests.support.Cluster;
import org.oshmem.itests.support.Concurrent;
import org.oshmem.itests.support.Examples;
import org.oshmem.itests.support.Run;

/** Jobs on two hosts under a real mpirun, with an old and a current UCX, PMIx and Open MPI. */
@Concurrent
@Order(1) // early, so that other tests fill the time in which this one waits
class ClusterTest {

    @ParameterizedTest
    @ValueSource(strings = {"system", "conda"})
    void twoHostsOfTwoMatchTheModel(String which) throws Exception {
        assertThat(Cluster.start(which, 2, Launch.scenarioCommand("--timeout 100", "onTwoHosts"))
                        .await()
                        .assertQuietSuccess()
                        .lines())
                .containsExactlyInAnyOrder("0 a", "1 a", "2 b", "3 b");
    }

    @Test
    void nasFtGivesThePublishedChecksums() throws Exception {
        Examples.assertClassS(
                Cluster.start("conda", 2, Run.command("run --mca spml_ucx_writes nic", Examples.NAS_FT, "S"))
                        .await());
    }

    @Test
    void benchJoinsTheJob() throws Exception {
        assertThat(Cluster.start(
                                "system",
                                1,
                                Run.command("bench --csv --sizes 8 -Doshmem.bench.warmUpMillis=0 alltoall"))
                        .await()
                        .assertQuietSuccess()
                        .lines())
                .hasSize(2)
                .last(org.assertj.core.api.InstanceOfAssertFactories.STRING)
                .startsWith("alltoall,8,2,");
    }

    @Test
    void tuneJoinsTheJob(@TempDir Path folder) throws Exception {
        Path file = folder.resolve("cluster.conf");
        assertThat(Cluster.start("system", 1, Run.command("tune --sizes 8 alltoall -o", file))
                        .await()
                        .status())
                .isZero();
        assertThat(file).content().startsWith("# Written by oshmem tune for 2 PEs on 2 hosts.");
    }

    @Test
    void globalExitGivesMpirunItsStatus() throws Exception {
        Run.Result result = Cluster.start("system", 1, Launch.scenarioCommand("-Dstatus=7", "globalExit"))
                .await();
        assertThat(result.out()).contains("last words");
        assertThat(result.status()).isEqualTo(7);
    }

    @Test
    void aStallIsReportedAcrossHosts() throws Exception {
        Run.Result result = Cluster.start(
                        "conda", 2, Launch.scenarioCommand("--mca shmem_base_timeout 8", "StallPrograms.oneIsSlow"))
                .await();
        assertThat(result.err()).contains("PE 2: running its own code at StallPrograms.java:", "Not arrived: PEs 2-3.");
    }

    /** The launcher is not waited for: with its own link down it may never end. */
    @ParameterizedTest
    @CsvSource({
        "system,lastPeIsKilled,PE 1 cannot be reached from PE 0",
        "conda,lastPeIsKilled,PE 1 cannot be reached from PE 0",
        "system,lastPeCutsItsLink,PE 1 cannot be reached from PE 0: it has not answered for 3 s",
        "conda,lastPeAborts,oshmem: PE 1 aborted the job: java.io.IOException: disk full"
    })
    void aFailureNamesItsPe(String which, String scenario, String message) throws Exception {
        ProcessBuilder job = Launch.scenarioCommand("--mca spml_ucx_timeout 3", scenario);
        // A shell hides the exit status, as a launcher would that lets the other tasks run on.
        job.command().addAll(0, List.of("sh", "-c", "\"$@\"; sleep 60", "sh"));
        Cluster.start(which, 1, job).awaitErrorThenKill(message);
    }

    @Test
    void aKilledNeighbourIsNamed() throws Exception {
        ProcessBuilder job = Launch.scenarioCommand("--mca spml_ucx_timeout 3", "lastPeIsKilled");
        job.command().addAll(0, List.of("sh", "-c", "\"$@\"; sleep 60", "sh"));
        Cluster.start("system", 2, job).awaitErrorThenKill("PE 3 ");
    }

    @Test
    void tasksWithoutABootstrapAreAnError() throws Exception {
        Run.Result result = Cluster.start(
                        "system",
                        1,
                        Launch.scenarioCommand("--mca bootstrap_pmix_library /nowhere/libpmix.so", "countOnOneWord"))
                .await();
        assertThat(result.status()).isNotZero();
        assertThat(result.err()).contains("no bootstrap can join these tasks", "install Debian's libpmix2");
    }
}
