package org.oshmem.itests.network;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.api.Test;
import org.oshmem.itests.program.Launch;
import org.oshmem.itests.support.Cluster;
import org.oshmem.itests.support.Concurrent;
import org.oshmem.itests.support.Run;

/** PEs in namespaces of their own, as in containers, and PEs under the kernel's limits. */
@Concurrent
class ConfinedTest {
    /**
     * On the first host each PE has a PID namespace, so both have the same PID. On the second, one is in a user
     * namespace, which the other can look into but not the reverse.
     */
    @Test
    void pesThatCannotMapEachOtherUseTheNetwork() throws Exception {
        ProcessBuilder job = Launch.scenarioCommand("--timeout 100", "ConfinedPrograms.ring");
        String confine = "case $OMPI_COMM_WORLD_RANK in 0 | 1) exec unshare --pid --fork --mount-proc \"$@\" ;;"
                + " 2) exec unshare --user --map-root-user \"$@\" ;; *) exec \"$@\" ;; esac";
        job.command().addAll(0, List.of("sh", "-c", confine, "sh"));
        Run.Result result = Cluster.start("system", 2, job).await();
        assertThat(result.err()).containsOnlyOnce("fall back").contains("cannot reach PE 1", "PID namespace");
        assertThat(result.lines())
                .containsExactlyInAnyOrder("0 shares with 1", "1 shares with 1", "2 shares with 1", "3 shares with 1");
        assertThat(result.status()).isZero();
    }

    @Test
    void limitsOnFilesAreNamedAndTheJobGoesOn() throws Exception {
        ProcessBuilder job = Launch.scenarioCommand("-n 2 --timeout 100", "ConfinedPrograms.atTheLimits");
        job.command().addAll(0, List.of("bash", "-c", "ulimit -n 128 -f 32768 && exec \"$@\"", "bash"));
        assertThat(new Run(job).await().assertQuietSuccess().lines())
                .containsExactlyInAnyOrder("0 shares with 2", "1 shares with 2");
    }
}
