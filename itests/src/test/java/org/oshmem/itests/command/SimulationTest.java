package org.oshmem.itests.command;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.oshmem.itests.support.Run;

/** {@code tune --simulate} and {@code tune --fit}. */
class SimulationTest {
    @TempDir
    Path folder;

    private List<String> simulate(String name, String options) throws Exception {
        Run.Result result = Run.oshmem(
                "tune --simulate -n 8 --hosts 8 --teams world " + options,
                "-o",
                folder.resolve(name + ".conf"),
                "--csv",
                folder.resolve(name + ".csv"));
        assertThat(result.status()).as("%s", result).isZero();
        return Files.readAllLines(folder.resolve(name + ".csv"));
    }

    @Test
    void theRulesFollowTheModelAndAreMarked() throws Exception {
        // On a network whose messages are dear, three of them beat seven.
        Path model = Files.writeString(
                folder.resolve("model.conf"),
                "\uFEFFshmem_base_model_network_gap = 100000\r\nshmem_base_model_network_latency=1\r\n");
        List<String> rows =
                simulate("dear", "--tune " + model + " --mca shmem_base_pretend_numa_nodes 2 --sizes 8 alltoall");
        assertThat(rows)
                .anyMatch(row ->
                        row.matches("alltoall,host,8,8,8,hier/packed,true,simulated,70\\d{4}\\.\\d,1\\.000,7\\.0"))
                .anyMatch(row -> row.matches(
                        "alltoall,host,8,8,8,hier/log_steps,false,simulated,30\\d{4}\\.\\d,2\\.3\\d*,3\\.0"))
                .contains("alltoall,host,8,8,8,basic/pairwise,false,given_up,,,");
        assertThat(folder.resolve("dear.conf"))
                .content()
                .contains(
                        "SIMULATED",
                        "pretended: shmem_base_pretend_numa_nodes was 2",
                        "network: latency 1 ns, gap 100000 ns",
                        "# Simulated: 2.3",
                        "pes=8 hosts=8 use=hier/log_steps");
        assertThat(Run.oshmem("info -n 8 --hosts 8 --tune", folder.resolve("dear.conf"))
                        .assertQuietSuccess()
                        .out())
                .containsPattern("hier/log_steps .*by the rule");
    }

    @Test
    void everyKindRunsAndGivesTheSameTimesAgain() throws Exception {
        List<String> rows = simulate("first", "--sizes 64,64k");
        assertThat(rows.stream()
                        .skip(1)
                        .map(row -> row.substring(0, row.indexOf(',')))
                        .distinct())
                .containsExactly(
                        "barrier", "alltoall", "broadcast", "fcollect", "allreduce", "gather", "scatter", "reduce_to");
        assertThat(simulate("second", "--sizes 64,64k")).isEqualTo(rows);
    }

    @Test
    void fitWritesEachLevelThatTheJobHas() throws Exception {
        Path model = folder.resolve("model.conf");
        Run.oshmem("tune --fit -n 2 --threads --mca spml_chaos_hosts 2 --mca chaos_message_cost 20000 -o", model)
                .assertQuietSuccess();
        List<String> lines = Files.readAllLines(model);
        assertThat(lines).anyMatch(line -> line.startsWith("# host: PE 0 has no partner"));
        String gap = lines.stream()
                .filter(line -> line.contains("network_gap"))
                .findFirst()
                .orElseThrow();
        assertThat(Long.parseLong(gap.replaceAll("\\D", "")))
                .as("the sender spins for each")
                .isGreaterThan(1000);
        assertThat(Run.oshmem("info --all --tune", model).assertQuietSuccess().out())
                .contains("model.conf");
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "--simulate -n 8 --hosts 9|needs --hosts, from 2 to the 8 PEs",
                "--simulate -n 8 --hosts 2 --teams 1x4|only --teams on several hosts",
                "--simulate -n 8 --hosts 2 alltoallv|cannot run collect, alltoalls or alltoallv",
                "--hosts 2|needs --simulate",
                "--fit barrier|times no collectives"
            })
    void aMistakeIsNamedAndWritesNothing(String options, String message) throws Exception {
        Run.Result result = Run.oshmem("tune " + options + " -o", folder.resolve("rules.conf"));
        assertThat(result.status()).isEqualTo(2);
        assertThat(result.err()).contains(message);
        assertThat(folder).isEmptyDirectory();
    }
}
