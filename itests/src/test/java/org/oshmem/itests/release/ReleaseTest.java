package org.oshmem.itests.release;

import static org.assertj.core.api.Assertions.assertThat;
import static org.oshmem.itests.support.Run.succeed;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.StreamSupport;
import java.util.zip.ZipFile;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.oshmem.itests.support.Concurrent;
import org.oshmem.itests.support.Examples;
import org.oshmem.itests.support.Manual;
import org.oshmem.itests.support.Needs;
import org.oshmem.itests.support.Run;
import org.oshmem.testkit.SpmlConformance;

/** What a user who starts from a clone gets, and projects of theirs that depend on it. */
@Timeout(600)
@Concurrent
@Order(0) // early, because it is among the longest
class ReleaseTest {
    private static final String JAVA =
            Path.of(System.getProperty("java.home"), "bin/java").toString();

    /** A list that names a component which is not installed is an error. */
    private static final List<String> EVERY_COMPONENT = List.of(
            "-Doshmem.mca.spml=sm,cuda,ucx",
            "-Doshmem.mca.scoll=basic,sm,hier,device",
            "-Doshmem.mca.transfer=proxy,ibgda",
            "-Doshmem.mca.bootstrap=pmix",
            "-Doshmem.mca.monitor=trace");

    private static Release release;

    @TempDir
    Path project;

    @BeforeAll
    @Timeout(600)
    static void buildAndPublish(@TempDir Path folder) throws Exception {
        release = Release.make(folder);
    }

    /** Removes the repository before JUnit does, which would warn of each symbolic link in it. */
    @AfterAll
    static void removeTheRepository() throws Exception {
        if (release != null) {
            succeed(new ProcessBuilder("rm", "-rf", release.repository().toString()));
        }
    }

    @Test
    void aFreshCloneRunsTheReadmesCommand() throws Exception {
        Run.Result first = release.firstRun();
        assertThat(first.err()).startsWith("oshmem: building").hasLineCount(1);
        Examples.assertClassS(new Run.Result(first.status(), first.out(), ""));
    }

    @Test
    void theBomListsWhatIsPublishedWithItsSourcesAndJavadoc() throws Exception {
        Path group = release.repository().resolve("org/oshmem");
        String version = group.resolve("oshmem-api").toFile().list((_, name) -> !name.endsWith(".xml"))[0];
        String bom = Files.readString(group.resolve("oshmem-bom/%s/oshmem-bom-%<s.pom".formatted(version)));
        for (String artifact : group.toFile().list((_, name) -> !name.matches(".*-(parent|bom)"))) {
            assertThat(bom).contains("<artifactId>" + artifact + "</artifactId>");
            if (artifact.equals("oshmem-spark")) {
                assertHolds(group, artifact, version, "sources", "org/oshmem/spark/ShmemSpark.java");
            } else if (!artifact.equals("oshmem")) {
                assertHolds(group, artifact, version, "sources", "module-info.java");
            }
        }
        assertHolds(group, "oshmem-api", version, "javadoc", "org/oshmem/Shmem.html");
        assertHolds(group, "oshmem-testkit", version, "javadoc", "org/oshmem/testkit/ScollConformance.html");
    }

    private static void assertHolds(Path group, String artifact, String version, String kind, String entry)
            throws IOException {
        try (ZipFile jar = new ZipFile(group.resolve(artifact)
                .resolve(version)
                .resolve(artifact + "-" + version + "-" + kind + ".jar")
                .toFile())) {
            assertThat(jar.getEntry(entry)).as(jar.getName()).isNotNull();
        }
    }

    private void copyTheConsumer() throws Exception {
        succeed(new ProcessBuilder("cp", "-R", Run.CHECKOUT + "/itests/consumer/.", project.toString()));
    }

    @Test
    void aMavenProjectDependsOnOneArtifact() throws Exception {
        copyTheConsumer();
        succeed(release.maven(project, "package"));
        assertRuns(project.resolve("target/lib"), project.resolve("target/ring-all.jar"));
    }

    /** Gradle listens on every interface, so it gets a network with only loopback, and Maven downloads for it. */
    @Test
    void aGradleProjectDependsOnOneArtifact() throws Exception {
        Path gradle = Needs.gradle();
        copyTheConsumer();
        String shadow =
                Files.readString(project.resolve("build.gradle")).replaceFirst("(?s).*classpath '(.*?)'.*", "$1");
        succeed(release.maven(project, "dependency:get", "-Dartifact=" + shadow));
        succeed(release.usedBy(new ProcessBuilder(
                        "unshare",
                        "-rn",
                        "sh",
                        "-c",
                        "ip link set lo up && exec \"$@\"",
                        "sh",
                        gradle.toString(),
                        "--offline",
                        "--no-daemon",
                        "-q",
                        "-g",
                        "home",
                        "-Dmaven.repo.local=" + release.repository(),
                        "installDist",
                        "shadowJar")
                .directory(project.toFile())));
        assertRuns(project.resolve("build/install/ring/lib"), project.resolve("build/libs/ring-all.jar"));
    }

    /** Follows {@code docs/plugins.md} in an empty folder. */
    @Test
    void thePluginGuideWorks() throws Exception {
        StringBuilder script = new StringBuilder("set -e\n");
        for (Manual.Block block : Manual.blocks("docs/plugins.md")) {
            String text = block.text();
            if (block.language().equals("sh")) {
                script.append(text);
            } else if (block.language().equals("java")) {
                script.append("cat > " + text.substring(3, text.indexOf('\n')) + " <<'END'\n" + text + "END\n");
            }
        }
        Path empty = Files.createDirectory(project.resolve("new user"));
        ProcessBuilder shell = new ProcessBuilder("sh", "-c", script.toString()).directory(empty.toFile());
        shell.environment().put("OSHMEM", Run.CHECKOUT.toString());
        shell.environment().put("PATH", Run.CHECKOUT.resolve("bin") + ":" + System.getenv("PATH"));
        Run.Result result = succeed(release.usedBy(shell));
        assertThat(result.out())
                .contains("scoll_bruck_max_size = 1024", "machine.conf has")
                .containsPattern("bruck +[0-9,.]+  [0-9.]+ \\([0-9.]+ to [0-9.]+\\)")
                .containsPattern("put +64 B");
        Path plugin = empty.resolve("bruck");
        assertThat(plugin.resolve("trace/report.html")).content().contains("bruck/bruck");
        assertThat(plugin.resolve("target/surefire-reports/com.example.BruckTest.txt"))
                .content()
                .containsPattern("Tests run: [1-9]\\d*, Failures: 0, Errors: 0, Skipped: 0");
        // The guide's MoreTest has the suite of a transport, one test that needs a GPU, and four of host algorithms.
        long transportTests = StreamSupport.stream(SpmlConformance.of("copy").spliterator(), false)
                .count();
        assertThat(plugin.resolve("target/surefire-reports/com.example.MoreTest.txt"))
                .content()
                .containsPattern("Tests run: " + (transportTests + 1 + 4) + ", Failures: 0, Errors: 0, Skipped: [01],");
        assertThat(Files.readAllLines(plugin.resolve("src/main/java/com/example/Bruck.java")))
                .hasSizeLessThan(100);

        // The device algorithm's own test needs a GPU. The emulated one will do for a benchmark, which checks its data.
        assertThat(Run.oshmem(
                                "bench --device --mca spml ^cuda --mca spml_emulated_priority 1 --compare basic,pull --sizes 64 --csv -Doshmem.bench.warmUpMillis=0 alltoall -cp",
                                plugin.resolve("target/bruck.jar") + ":" + Run.testClasses())
                        .assertQuietSuccess()
                        .out())
                .contains("alltoall,64,2,pull,");
    }

    private static void assertRuns(Path lib, Path shaded) throws Exception {
        assertThat(lib.toFile().list())
                .allMatch(jar -> jar.matches("(ring|oshmem|slf4j-api|jna-jpms|jspecify)[-.].*"))
                .noneMatch(jar -> jar.contains("tools"));
        for (List<String> how : List.of(
                List.of("-cp", lib + "/*", "com.example.ring.Ring"),
                List.of("-p", lib.toString(), "-m", "com.example.ring/com.example.ring.Ring"),
                List.of("-jar", shaded.toString()))) {
            ProcessBuilder java = new ProcessBuilder(JAVA);
            java.command().addAll(EVERY_COMPONENT);
            java.command().addAll(how);
            assertThat(new Run(java).await().assertQuietSuccess().lines())
                    .containsExactlyInAnyOrder("0<3", "1<0", "2<1", "3<2");
        }
    }
}
