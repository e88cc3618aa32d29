package org.oshmem.tools.launch;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class JvmSizingTest {
    /** On a host with 32 CPUs and 64 GiB. */
    private static List<String> options(int jvms, List<String> commandLine, Map<String, String> environment) {
        return JvmSizing.options(
                new HostShare(jvms, Math.max(1, 32 / jvms), (64L << 30) / jvms),
                new UserOptions(commandLine, environment));
    }

    @Test
    void aJvmThatIsAloneKeepsItsDefaults() {
        assertThat(options(1, List.of(), Map.of())).isEmpty();
    }

    @Test
    void theCollectorAndTheCompilerGetTheirShareOfTheCpus() {
        assertThat(options(2, List.of(), Map.of()))
                .containsExactly(
                        "-XX:+UseParallelGC", "-XX:NewRatio=7", "-XX:ParallelGCThreads=16", "-XX:CICompilerCount=12");
        assertThat(options(64, List.of(), Map.of())).contains("-XX:ParallelGCThreads=2", "-XX:CICompilerCount=2");
    }

    @Test
    void aPeWaitsForTheCompilerOnlyIfThatHasNoCpuOfItsOwn() {
        String waits = "-XX:CompileCommand=BackgroundCompilation,org.oshmem.*::*,false";
        assertThat(options(32, List.of(), Map.of())).contains(waits);
        assertThat(options(16, List.of(), Map.of())).doesNotContain(waits);
        assertThat(options(32, List.of("-XX:+BackgroundCompilation"), Map.of())).doesNotContain(waits);
    }

    @Test
    void moreThanFourJvmsShareThreeQuartersOfTheMemoryDownToAFloor() {
        assertThat(options(4, List.of(), Map.of())).noneMatch(option -> option.contains("Heap"));
        assertThat(options(8, List.of("-Dmail=a @b", "-Xms1g"), Map.of("JAVA_TOOL_OPTIONS", "-ea -Dx=-Xmx")))
                .contains("-XX:ErgoHeapSizeLimit=" + (6L << 30));
        assertThat(options(4096, List.of(), Map.of())).contains("-XX:ErgoHeapSizeLimit=" + (256L << 20));
    }

    @ParameterizedTest
    @CsvSource({
        "-Xmx9g, Ergo|Parallel|Ratio",
        "-XX:MaxRAMPercentage=50, Ergo|Parallel|Ratio",
        "-XX:MaxRAM=9g, Ergo|Parallel|Ratio",
        "-XX:+UseZGC, Parallel|Ratio",
        "-XX:+UseSerialGC, Parallel|Ratio",
        "-XX:-UseParallelGC, Parallel|Ratio",
        "-XX:MaxGCPauseMillis=5, Parallel|Ratio",
        "-XX:G1HeapRegionSize=8m, Parallel|Ratio",
        "-XX:+AggressiveHeap, Ergo|Parallel|Ratio",
        "-XX:NewRatio=1, Ratio",
        "-XX:ParallelGCThreads=3, Threads",
        "-XX:CICompilerCount=3, Compiler",
        "-XX:ActiveProcessorCount=3, Threads|Compiler",
        "-XX:VMOptionsFile=f, XX",
        "@f, XX",
        "-XX:-UseGCOverheadLimit, nothing"
    })
    void whatTheUserHasSetIsLeftOutWhereverItIsSet(String option, String leftOut) {
        List<String> rest = options(8, List.of(), Map.of()).stream()
                .filter(ours -> !ours.matches(".*(" + leftOut + ").*"))
                .toList();
        assertThat(options(8, List.of("-ea", option), Map.of())).isEqualTo(rest);
        for (String variable : List.of("JAVA_TOOL_OPTIONS", "JDK_JAVA_OPTIONS", "_JAVA_OPTIONS")) {
            assertThat(options(8, List.of(), Map.of(variable, "-ea \"" + option + "\"")))
                    .isEqualTo(rest);
        }
    }

    @Test
    void countsOnlyThisHostsTasksOfAnotherLauncher() {
        assertThat(HostShare.tasksOnThisHost(Map.of("OMPI_COMM_WORLD_SIZE", "64")))
                .isEqualTo(1);
        assertThat(HostShare.tasksOnThisHost(
                        Map.of("OMPI_COMM_WORLD_LOCAL_SIZE", "8", "SLURM_STEP_TASKS_PER_NODE", "1(x2)")))
                .isEqualTo(8);
        assertThat(HostShare.tasksOnThisHost(Map.of("SLURM_STEP_TASKS_PER_NODE", "16(x3),12")))
                .isEqualTo(12);
    }
}
