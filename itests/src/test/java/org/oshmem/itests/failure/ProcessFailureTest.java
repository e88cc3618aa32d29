package org.oshmem.itests.failure;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.oshmem.itests.program.Launch;
import org.oshmem.itests.support.Concurrent;
import org.oshmem.itests.support.Run;

/** A job of processes that goes wrong ends within seconds, names the PE and leaves nothing. */
@Concurrent
class ProcessFailureTest {
    private static final Duration SOON = Duration.ofSeconds(30);

    @ParameterizedTest
    @CsvSource({
        "throwAmidBarriers,-n 4",
        "throwAmidWaits,-n 3",
        "throwAmidSleepers,-n 3",
        "throwAmidBarriers,-n 3 --threads"
    })
    void aThrowShowsItsStackOnce(String scenario, String options) throws Exception {
        Run.Result result = Launch.scenario(options, scenario).await(SOON);
        assertThat(result.status()).isEqualTo(1);
        assertThat(result.err())
                .containsOnlyOnce("Exception in PE")
                .contains("Exception in PE 1: java.lang.ArithmeticException: boom");
        // The launcher's verdict comes last. It may end with an indented report of where each PE is.
        assertThat(result.err()
                        .lines()
                        .filter(line -> !line.startsWith("  "))
                        .toList()
                        .getLast())
                .startsWith("oshmem: PE 1 ");
    }

    @ParameterizedTest
    @CsvSource({
        "exitWithSeven,7,oshmem: PE 1 exited with status 7",
        "exitWithZero,1,oshmem: PE 1 ended without closing its Shmem"
    })
    void anExitGivesTheStatus(String scenario, int status, String message) throws Exception {
        assertThat(Launch.scenario("-n 3", scenario).await(SOON)).isEqualTo(new Run.Result(status, "", message + "\n"));
    }

    @Test
    void aPeThatNeverJoinsIsNamed(@TempDir Path folder) throws Exception {
        Path program = Files.writeString(
                folder.resolve("Shy.java"),
                "void main() throws Exception { if (System.in.read() >= 0) org.oshmem.Shmem.init(); }");
        Run run = new Run(Run.command("run -n 2", program).redirectInput(program.toFile()));
        assertThat(run.await(SOON))
                .isEqualTo(new Run.Result(1, "", "oshmem: PE 1 ended while the others wait for it in Shmem.init\n"));
    }
}
