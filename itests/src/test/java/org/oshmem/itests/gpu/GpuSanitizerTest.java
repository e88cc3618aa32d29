package org.oshmem.itests.gpu;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.oshmem.itests.program.Launch;
import org.oshmem.itests.support.Needs;
import org.oshmem.itests.support.Run;

/** NVIDIA's checker, on the library's kernels and on the header. */
class GpuSanitizerTest {
    /** Two PEs must be processes: as threads they can hang inside the driver. */
    @ParameterizedTest
    @CsvSource({"memcheck,--threads -n 1", "memcheck,-n 2", "synccheck,-n 2", "racecheck,--threads -n 1"})
    @Timeout(value = 180, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
    void itFindsNothing(String tool, String pes) throws Exception {
        Needs.gpu();
        ProcessBuilder job = Launch.scenarioCommand(pes, "everyGpuKernel");
        // The library probes the driver with calls that are expected to fail, so the checker must not report those
        // errors.
        job.command()
                .addAll(
                        0,
                        List.of(
                                Needs.cudaTool("compute-sanitizer"),
                                "--tool",
                                tool,
                                "--target-processes",
                                "all",
                                "--error-exitcode",
                                "9",
                                "--report-api-errors",
                                "no"));
        assertThat(new Run(job).await().assertQuietSuccess().out())
                .containsAnyOf("ERROR SUMMARY: 0 errors", "0 hazards");
    }
}
