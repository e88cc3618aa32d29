package org.oshmem.itests.release;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.oshmem.itests.support.Concurrent;
import org.oshmem.itests.support.Examples;
import org.oshmem.itests.support.Run;

/** The NAS FT example gives the checksums that the benchmark's authors published. */
class NasFtTest {
    @ParameterizedTest
    @ValueSource(strings = {"-n 1", "-n 2", "-n 3", "-n 4", "-n 8", "-n 4 --mca scoll basic", "-n 8 --mca scoll basic"})
    @Concurrent
    void processesGiveThePublishedChecksums(String options) throws Exception {
        String compiled = Run.locationOf(Class.forName("NasFt"));
        Examples.assertClassS(Run.oshmem("run " + options + " -cp", compiled, "NasFt", "S"));
    }

    @ParameterizedTest
    @CsvSource({"1,''", "2,''", "4,''", "8,''", "23,''", "1,scoll=basic", "2,scoll=basic"})
    void threadsGiveThePublishedChecksums(int n, String settings) throws Exception {
        Examples.assertClassS(Examples.runHere(n, settings, "NasFt", "S"));
    }

    @Test
    void aGridThatIsNoCubeGivesTheSameOnAnyNumberOfPes() throws Exception {
        List<String> alone =
                Examples.runHere(1, "", "NasFt", "W").assertQuietSuccess().lines();
        List<String> shared =
                Examples.runHere(5, "", "NasFt", "W").assertQuietSuccess().lines();
        assertThat(alone).hasSize(6);
        for (int i = 0; i < 6 * 3; i++) {
            assertThat(Double.parseDouble(shared.get(i / 3).split(" ", 3)[i % 3]))
                    .isCloseTo(Double.parseDouble(alone.get(i / 3).split(" ", 3)[i % 3]), within(5e-10));
        }
    }

    @Test
    void deviceArraysGiveThePublishedChecksums() throws Exception {
        Examples.assertClassS(Examples.runHere(4, "spml_emulated_priority=1 spml=^cuda", "NasFt", "--device"));
    }
}
