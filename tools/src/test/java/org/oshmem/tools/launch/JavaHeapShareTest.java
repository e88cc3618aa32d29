package org.oshmem.tools.launch;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class JavaHeapShareTest {
    private static List<String> options(int processes, List<String> jvmOptions, Map<String, String> environment) {
        return JavaHeapShare.options(processes, jvmOptions, environment, () -> 64L << 30);
    }

    @Test
    void moreThanFourJvmsShareThreeQuartersDownToAFloor() {
        assertThat(options(4, List.of(), Map.of())).isEmpty();
        assertThat(options(6, List.of("-Dmail=a@b", "-Xms1g"), Map.of("JAVA_TOOL_OPTIONS", "-ea -Dx=-Xmx")))
                .containsExactly("-XX:ErgoHeapSizeLimit=" + (8L << 30));
        assertThat(options(4096, List.of(), Map.of())).containsExactly("-XX:ErgoHeapSizeLimit=" + (256L << 20));
    }

    @ParameterizedTest
    @ValueSource(strings = {"-Xmx9g", "-XX:MaxRAMPercentage=50", "-XX:MaxRAM=9g", "-XX:VMOptionsFile=f", "@f"})
    void theUsersOwnSizeWinsWhereverItIsSet(String option) {
        assertThat(options(8, List.of("-ea", option), Map.of())).isEmpty();
        for (String variable : List.of("JAVA_TOOL_OPTIONS", "JDK_JAVA_OPTIONS", "_JAVA_OPTIONS")) {
            assertThat(options(8, List.of(), Map.of(variable, "-ea \"" + option + "\"")))
                    .isEmpty();
        }
    }

    @Test
    void countsOnlyThisHostsTasksOfAnotherLauncher() {
        assertThat(JavaHeapShare.tasksOnThisHost(Map.of("OMPI_COMM_WORLD_SIZE", "64")))
                .isEqualTo(1);
        assertThat(JavaHeapShare.tasksOnThisHost(
                        Map.of("OMPI_COMM_WORLD_LOCAL_SIZE", "8", "SLURM_STEP_TASKS_PER_NODE", "1(x2)")))
                .isEqualTo(8);
        assertThat(JavaHeapShare.tasksOnThisHost(Map.of("SLURM_STEP_TASKS_PER_NODE", "16(x3),12")))
                .isEqualTo(12);
    }
}
