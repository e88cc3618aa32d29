package org.oshmem.itests.gpu;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.oshmem.itests.support.Needs;
import org.oshmem.itests.support.Run;

/**
 * Runs the real transfers and collectives, their Java and their device code, on a driver that is made of host threads. That checks their
 * logic: it cannot show a missing fence, or anything of a real driver.
 */
@Order(1) // early, so that the @OnlyCompiles tests get the core that this one often leaves idle
class SimulatedGpuTest {
    @TempDir
    static Path lib;

    @BeforeAll
    static void buildTheDriver() throws Exception {
        buildDriver(lib, "simulated_cuda.cpp");
    }

    /** The driver is NVRTC and NVML too. What it does not define itself, it takes from {@code below}. */
    private static void buildDriver(Path folder, String source, String... below) throws Exception {
        Path sources = Run.CHECKOUT.resolve("itests/src/test/cpp");
        Path driver = folder.resolve("libcuda.so.1");
        Stream<String> command = Stream.of(
                Needs.compiler(),
                "-std=c++20",
                "-shared",
                "-fPIC",
                "-pthread",
                "-DSOURCES=\"" + sources + "\"",
                sources.resolve(source).toString(),
                "-o",
                driver.toString(),
                "-Wl,--no-as-needed");
        Run.of(Stream.concat(command, Stream.of(below)).toArray(String[]::new))
                .await()
                .assertQuietSuccess();
        Files.createSymbolicLink(folder.resolve("libnvrtc.so.13"), driver);
        Files.createSymbolicLink(folder.resolve("libnvidia-ml.so.1"), driver);
    }

    @Test
    @Timeout(500)
    void theTransfersConform(@TempDir Path folder) throws Exception {
        Needs.verbs();
        Run.Result result = assertAllPass(lib, "", folder, SimulatedTransfers.class, GpuProxyTest.class);
        assertThat(result.out() + result.err())
                .containsOnlyOnce(
                        "Kernels use the transfer proxy, because ibgda failed on PE 0: software_0: its port 1 is not active.");
    }

    @Test
    @Timeout(500)
    void peersAndVersionsAreToldApart(@TempDir Path folder) throws Exception {
        assertAllPass(lib, SimulatedPeers.OPTIONS, folder, SimulatedPeers.class);
    }

    /** In one JVM, so that the kernels are compiled once. */
    @Test
    @Timeout(500)
    void collectivesAndMessagesConform(@TempDir Path withNccl, @TempDir Path folder) throws Exception {
        buildDriver(withNccl, "simulated_nccl.cpp", lib.resolve("libcuda.so.1").toString());
        assertAllPass(
                withNccl,
                "collectives",
                folder,
                SimulatedSpans.class,
                SimulatedPlacements.class,
                GpuLeadersTest.class,
                SimulatedNccl.class);
    }

    private static Run.Result assertAllPass(Path driver, String driverOptions, Path folder, Class<?>... suites)
            throws Exception {
        ProcessBuilder tests = new ProcessBuilder(
                Path.of(System.getProperty("java.home"), "bin/java").toString(),
                "--enable-native-access=ALL-UNNAMED",
                "-XX:TieredStopAtLevel=1",
                "-XX:+UseSerialGC",
                "-Doshmem.jvmOptions=" + System.getProperty("oshmem.jvmOptions", ""),
                "-Doshmem.requireGpu=true",
                "-Doshmem.checkout=" + Run.CHECKOUT,
                "-cp",
                System.getProperty("java.class.path"),
                "org.junit.platform.console.ConsoleLauncher",
                "execute",
                "--disable-banner",
                "--disable-ansi-colors");
        Stream.of(suites).forEach(suite -> tests.command().add("--select-class=" + suite.getName()));
        tests.environment()
                .putAll(Map.of(
                        "LD_LIBRARY_PATH",
                        driver.toString(),
                        "SIMULATED_CUDA",
                        driverOptions,
                        "CUDA_HOME",
                        folder.toString(),
                        "XDG_CACHE_HOME",
                        folder.toString()));
        Run.Result result = new Run(tests).await(Duration.ofMinutes(8));
        assertThat(result.status()).as("%s", result).isZero();
        assertThat(count(result, "successful")).as("%s", result).isPositive().isEqualTo(count(result, "found"));
        assertThat(result.out()).contains(" 0 containers aborted", " 0 containers skipped");
        return result;
    }

    /** Reads a number of tests from the summary that JUnit's console prints. */
    private static int count(Run.Result result, String outcome) {
        Matcher line = Pattern.compile("(\\d+) tests " + outcome).matcher(result.out());
        assertThat(line.find()).as("%s", result).isTrue();
        return Integer.parseInt(line.group(1));
    }
}
