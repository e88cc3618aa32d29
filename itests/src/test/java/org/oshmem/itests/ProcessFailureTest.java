package org.oshmem.itests;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A job of processes that goes wrong ends within seconds, names the PE and leaves nothing. */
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
        Run.Result result = Run.scenario(options, scenario).await(SOON);
        assertThat(result.status()).isEqualTo(1);
        assertThat(result.err())
                .containsOnlyOnce("Exception in PE")
                .contains("Exception in PE 1: java.lang.ArithmeticException: boom");
        assertThat(result.err().lines().toList().getLast()).startsWith("oshmem: PE 1 ");
    }

    @ParameterizedTest
    @CsvSource({
        "exitWithSeven,7,oshmem: PE 1 exited with status 7",
        "exitWithZero,1,oshmem: PE 1 ended without closing its Shmem"
    })
    void anExitGivesTheStatus(String scenario, int status, String message) throws Exception {
        assertThat(Run.scenario("-n 3", scenario).await(SOON)).isEqualTo(new Run.Result(status, "", message + "\n"));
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

    /** A running job: its launcher, its PEs in order, and its folder. */
    record Running(Run launcher, List<ProcessHandle> pes, Path folder) {
        static Running start(String options, int n, String scenario) throws Exception {
            Run run = Run.scenario("-n " + n + options, scenario);
            List<ProcessHandle> pes = run.awaitLines(n).stream()
                    .sorted()
                    .map(line ->
                            ProcessHandle.of(Long.parseLong(line.substring(2))).orElseThrow())
                    .toList();
            List<String> arguments = List.of(pes.getFirst().info().arguments().orElseThrow());
            Path folder = Path.of(arguments.get(arguments.indexOf("org.oshmem.tools.pe.PeMain") + 1));
            assertThat(folder).isDirectory();
            return new Running(run, pes, folder);
        }

        void assertNothingIsLeft() throws Exception {
            // A zombie has no command; where nothing reaps orphans, it counts as gone.
            Run.until(() -> pes.stream().noneMatch(pe -> pe.info().command().isPresent()));
            assertThat(folder).doesNotExist();
        }
    }
}
