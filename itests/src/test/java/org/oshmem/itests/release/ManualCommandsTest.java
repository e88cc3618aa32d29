package org.oshmem.itests.release;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.oshmem.itests.support.Concurrent;
import org.oshmem.itests.support.Manual;
import org.oshmem.itests.support.Run;

/** Runs the shell commands of the docs. {@link ReleaseTest} has those that start from a clone. */
@Concurrent
class ManualCommandsTest {
    @TempDir
    Path folder;

    /**
     * The commands are given fewer PEs and less to measure. Lines with brackets only show the syntax, and are left out.
     */
    @Test
    void theCommandsOfTuningAndTracingRun() throws Exception {
        Files.writeString(
                folder.resolve("Main.java"), Manual.blocks("README.md", "java").getFirst());
        String script = Stream.concat(
                        Manual.blocks("docs/tuning.md", "sh").stream(), Manual.blocks("docs/tracing.md", "sh").stream())
                .flatMap(String::lines)
                .filter(line -> !line.contains("["))
                .map(line -> line.replaceAll("-n [0-9]+", "-n 2")
                        .replace("app.jar", "Main.java")
                        .replace("8:4k", "8 -Doshmem.bench.warmUpMillis=0")
                        .replaceFirst("^oshmem (run|bench|tune)", "$0 " + String.join(" ", Run.PE_OPTIONS))
                        .replace("-o machine.conf", "-o machine.conf --sizes 8 barrier"))
                .collect(Collectors.joining("\n"));
        ProcessBuilder shell = new ProcessBuilder("sh", "-ec", script).directory(folder.toFile());
        shell.environment().merge("PATH", Run.COMMAND.getParent().toString(), (path, ours) -> ours + ":" + path);
        assertThat(Run.succeed(shell).out()).contains("[0, 1]", "sm/direct");
        assertThat(folder.resolve("machine.conf")).isRegularFile();
        assertThat(folder.resolve("trace/report.html")).isNotEmptyFile();
        assertThat(folder.resolve("job.json")).isNotEmptyFile();
    }
}
