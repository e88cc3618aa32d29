package org.oshmem.itests.command;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collections;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.oshmem.itests.program.Launch;
import org.oshmem.itests.program.Scenarios;
import org.oshmem.itests.support.Concurrent;
import org.oshmem.itests.support.Run;

/** {@code oshmem run} starts what it is given, and passes on input and output. */
class LauncherTest {
    private static final String DESIGN_EXAMPLE = """
            import org.oshmem.*;

            void main() {
                try (Shmem shmem = Shmem.init()) {                  // under a launcher, or alone as one PE
                    int me = shmem.myPe(), n = shmem.nPes();
                    SymmetricLongs source = shmem.mallocLongs(n);   // collective; zeroed
                    SymmetricLongs dest = shmem.mallocLongs(n);
                    source.fill(me);
                    shmem.world().alltoall(dest, source, 1);
                    shmem.world().alltoalls(dest, source, 1, 1, 1); // dest stride, source stride, count
                    shmem.p(dest, 0, 42, (me + 1) % n);             // array, index, value, PE
                    shmem.barrierAll();
                    IO.println(dest.get(0));
                }
            }
            """;

    @TempDir
    Path folder;

    private Path write(String name, String text) throws IOException {
        Files.createDirectories(folder.resolve(name).getParent());
        return Files.writeString(folder.resolve(name), text);
    }

    @ParameterizedTest
    @CsvSource({"-n 1,1", "-np 4,4", "-n 12 --oversubscribe,12", "-n 3 --threads,3", "-n 3 --mca scoll basic,3"})
    @Concurrent
    void runsTheFirstExample(String options, int n) throws Exception {
        assertThat(Run.oshmem("run " + options, write("a folder/First.java", DESIGN_EXAMPLE))
                        .assertQuietSuccess()
                        .lines())
                .isEqualTo(Collections.nCopies(n, "42"));
    }

    @Test
    @Concurrent
    void runsASourceFileAsWindowsSavesIt() throws Exception {
        assertThat(Run.oshmem("run -n 1", write("First.java", "\uFEFF" + DESIGN_EXAMPLE.replace("\n", "\r\n")))
                        .assertQuietSuccess()
                        .out())
                .isEqualTo("42\n");
    }

    @Test
    @Concurrent
    void runsSourcesInPackagesAndLeavesTheProgramItsArguments() throws Exception {
        write(
                "app/util/Text.java",
                "package app.util; public class Text { public static String of(String[] a) { return String.join(\"|\", a); } }");
        Path main = write(
                "app/Main.java",
                "package app; class Other {} public class Main { public static void main(String[] a) { IO.println(app.util.Text.of(a)); } }");
        assertThat(Run.oshmem("run -n 1", main, "-n", "two words", "--help", "@x", "", "*")
                        .assertQuietSuccess()
                        .out())
                .isEqualTo("-n|two words|--help|@x||*\n");
    }

    @Test
    @Concurrent
    void runsAJarAndAMainClass() throws Exception {
        String jar = folder.resolve("app.jar").toString();
        java.util.spi.ToolProvider.findFirst("jar")
                .orElseThrow()
                .run(System.out, System.err, "cfe", jar, Scenarios.class.getName(), "-C", Run.testClasses(), "org");
        assertThat(Run.oshmem("run -n 2", jar, "askForGpu").status()).isZero();
        assertThat(Run.oshmem("run -n 2 -cp", folder + "/*", Scenarios.class.getName(), "exitWithSeven")
                        .status())
                .isEqualTo(7);
    }

    @ParameterizedTest
    @ValueSource(strings = {"-n 4 --tag-output", "-n 4 --tag-output --threads"})
    @Concurrent
    void linesStayWhole(String options) throws Exception {
        Run.Result result = Launch.scenario(options, "chatter").await();
        assertThat(result.lines()).hasSize(800).allMatch(line -> line.matches("\\[1,(\\d)]<stdout>: \\1{200}"));
        assertThat(result.err().lines())
                .hasSize(4)
                .allMatch(line -> line.matches("\\[1,(\\d)]<stderr>: no newline from \\1"));
    }

    @Test
    @Concurrent
    void pe0GetsTheInputAndAllGetTheSettings() throws Exception {
        Run run = Launch.scenario("-n 2 -x GREETING=a=b -Dcolour=red -J-Xmx64m -J-Dshade=dark", "echoInput");
        try (OutputStream in = run.process.getOutputStream()) {
            in.write("typed".getBytes(UTF_8));
        }
        assertThat(run.await().assertQuietSuccess().lines())
                .containsExactlyInAnyOrder("0:typed:a=b:red:dark", "1::a=b:red:dark");
    }

    @Test
    void steadyCallsAllocateNothing() throws Exception {
        assertThat(Launch.scenario("-n 2", "countAllocation")
                        .await()
                        .assertQuietSuccess()
                        .lines())
                .containsExactly("0", "0");
    }

    /** The tools' {@code MainTest} has the other mistakes. */
    @Test
    @Concurrent
    void aUsageErrorGivesStatus2() throws Exception {
        Run.Result result = Run.oshmem("run -n 2");
        assertThat(result.status()).isEqualTo(2);
        assertThat(result.err()).startsWith("oshmem: Missing required parameter: 'PROGRAM'");
    }

    @Test
    @Concurrent
    void aCompileErrorIsShownOnceWithItsLine() throws Exception {
        Run.Result result = Run.oshmem("run -n 4", write("Bad.java", "void main() {\n  int x = \"\";\n}"));
        assertThat(result.status()).isEqualTo(1);
        assertThat(result.err()).containsOnlyOnce("Bad.java:2: error");
    }

    @Test
    @Concurrent
    void pesThatMayNotJoinDoNotRunAlone() throws Exception {
        assertThat(Launch.scenario("-n 2 --mca bootstrap ^launcher", "chatter")
                        .await()
                        .err())
                .contains("no bootstrap may join it to the others");
    }

    @Test
    @Concurrent
    void tasksOfAnotherLauncherDoNotRunAlone() throws Exception {
        ProcessBuilder alone = new ProcessBuilder(
                Path.of(System.getProperty("java.home"), "bin/java").toString(),
                "-cp",
                System.getProperty("java.class.path"),
                Scenarios.class.getName(),
                "chatter");
        alone.environment().put("OMPI_COMM_WORLD_SIZE", "4");
        assertThat(new Run(alone).await().err()).contains("OMPI_COMM_WORLD_SIZE is 4, but no bootstrap can join");
    }
}
