package org.oshmem.itests;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class PackagingTest {
    private static final String JAVA =
            Path.of(System.getProperty("java.home"), "bin/java").toString();
    private static final Path LIB = Run.CHECKOUT.resolve("tools/target/lib");

    @TempDir
    Path folder;

    @Test
    @Timeout(400)
    void theDistributionRunsWithoutJava() throws Exception {
        Run.Result made = Run.of(Run.CHECKOUT.resolve("tools/make-distribution").toString())
                .await(Duration.ofMinutes(5));
        Path archive = Path.of(made.assertQuietSuccess().out().strip());
        assertThat(Files.size(archive)).isLessThan(40_000_000);
        Path home = Files.createDirectory(folder.resolve("with space"));
        Run.of("tar", "-C", home.toString(), "--strip-components=1", "-xf", archive.toString())
                .await()
                .assertQuietSuccess();
        Path path = Files.createDirectory(folder.resolve("path"));
        Files.createSymbolicLink(path.resolve("oshmem"), home.resolve("bin/oshmem"));
        for (String tool : List.of("cat", "cksum", "dirname", "readlink")) {
            Files.createSymbolicLink(path.resolve(tool), Path.of("/usr/bin", tool));
        }
        ProcessBuilder job = new ProcessBuilder(
                        path.resolve("oshmem").toString(), "run", "-n", "4", "examples/NasFt.java", "S")
                .directory(home.toFile());
        job.environment().clear();
        job.environment().put("PATH", path.toString());
        NasFtTest.assertClassS(new Run(job).await());
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void threadsNeedOnlyAJdkAndOurJars(boolean modulePath) throws Exception {
        Path program = Files.writeString(folder.resolve("Ring.java"), """
                import org.oshmem.*;
                void main() {
                    Shmem.run(4, shmem -> {
                        SymmetricInts box = shmem.mallocInts(1);
                        shmem.p(box, 0, shmem.myPe(), (shmem.myPe() + 1) % 4);
                        shmem.barrierAll();
                        IO.println(shmem.myPe() + "<" + box.get(0));
                    });
                }
                """);
        String jars;
        try (Stream<Path> files = Files.list(LIB)) {
            jars = files.filter(jar -> !jar.getFileName().toString().matches("logback.*|picocli.*|oshmem-tools.*"))
                    .map(Path::toString)
                    .collect(joining(":"));
        }
        Run run = modulePath
                ? Run.of(JAVA, "-p", jars, "--add-modules", "org.oshmem", program.toString())
                : Run.of(JAVA, "-cp", jars, program.toString());
        assertThat(run.await().assertQuietSuccess().lines()).containsExactlyInAnyOrder("0<3", "1<0", "2<1", "3<2");
    }
}
