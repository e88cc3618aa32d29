package org.oshmem.itests.release;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.oshmem.itests.support.Examples;
import org.oshmem.itests.support.Run;

class NasFtTest {

    static Stream<String> jobs() {
        return Stream.of(1, 2, 4, 8)
                .flatMap(n -> Stream.of(
                                "", " --threads", n % 4 == 0 ? " --mca scoll basic" : " --threads --mca scoll basic")
                        .map(options -> "-n " + n + options));
    }

    @ParameterizedTest
    @MethodSource("jobs")
    @ValueSource(strings = {"-n 3", "-n 23 --threads"})
    void givesThePublishedChecksums(String options) throws Exception {
        Examples.assertClassS(Run.oshmem("run " + options, Examples.NAS_FT, "S"));
    }

    @Test
    void aGridThatIsNoCubeGivesTheSameOnAnyNumberOfPes() throws Exception {
        List<String> alone = Run.oshmem("run -n 1", Examples.NAS_FT, "W")
                .assertQuietSuccess()
                .lines();
        List<String> shared = Run.oshmem("run -n 5 --threads", Examples.NAS_FT, "W")
                .assertQuietSuccess()
                .lines();
        assertThat(alone).hasSize(6);
        for (int i = 0; i < 6 * 3; i++) {
            assertThat(Double.parseDouble(shared.get(i / 3).split(" ", 3)[i % 3]))
                    .isCloseTo(Double.parseDouble(alone.get(i / 3).split(" ", 3)[i % 3]), within(5e-10));
        }
    }

    @Test
    void givesThemThroughDeviceArrays() throws Exception {
        Examples.assertClassS(Run.oshmem(
                "run -n 4 --threads --mca spml_emulated_priority 1 --mca spml ^cuda -cp",
                Run.testClasses(),
                Examples.NAS_FT,
                "--device"));
    }
}
