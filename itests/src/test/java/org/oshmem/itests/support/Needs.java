package org.oshmem.itests.support;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;
import org.oshmem.Shmem;
import org.oshmem.device.DeviceUnavailableException;

/** What a test needs of the machine. In CI only a GPU may be missing. */
public final class Needs {
    private Needs() {}

    public static void tool(boolean present, String what) {
        if (System.getenv("CI") != null) {
            assertThat(present).as(".ci/run must install " + what).isTrue();
        }
        assumeTrue(present, "this machine lacks " + what);
    }

    public static String compiler() {
        tool(
                Stream.of(System.getenv("PATH").split(":"))
                        .anyMatch(folder -> Files.isExecutable(Path.of(folder, "g++"))),
                "g++");
        return "g++";
    }

    public static void verbs() {
        tool(Files.exists(Path.of("/usr/include/infiniband/mlx5dv.h")), "rdma-core's headers (libibverbs-dev)");
    }

    public static void ucx() {
        tool(
                Stream.of("lib64", "lib/x86_64-linux-gnu", "lib/aarch64-linux-gnu")
                        .anyMatch(folder -> Files.exists(Path.of("/usr", folder, "libucp.so.0"))),
                "UCX (libucx0)");
    }

    /** The prefix of an installation of UCX, PMIx and Open MPI: the system's, or conda-forge's in CLUSTER_PREFIX. */
    public static Path clusterPrefix(String which) {
        Path prefix =
                Path.of(which.equals("system") ? "/usr" : System.getenv().getOrDefault("CLUSTER_PREFIX", "/unset"));
        tool(
                Files.exists(prefix.resolve("include/ucp/api/ucp.h")) && Files.exists(prefix.resolve("bin/mpirun")),
                which.equals("system")
                        ? "libucx-dev, libpmix-dev and openmpi-bin"
                        : "conda-forge's ucx and openmpi (set CLUSTER_PREFIX)");
        return prefix;
    }

    public static Path gradle() {
        Path command = Path.of(System.getenv().getOrDefault("GRADLE_HOME", "/unset"), "bin/gradle");
        tool(Files.isExecutable(command), "Gradle 9.1 or later (set GRADLE_HOME)");
        return command;
    }

    /** Call {@link #gpu} first: CI does not install these tools, and must skip the test for lack of a GPU. */
    public static String cudaTool(String name) {
        Optional<Path> found = Stream.concat(
                        Stream.of(System.getenv("PATH").split(":")), Stream.of("/usr/local/cuda/bin"))
                .map(folder -> Path.of(folder, name))
                .filter(Files::isExecutable)
                .findFirst();
        tool(found.isPresent(), name);
        return found.orElseThrow().toString();
    }

    public static Path cudaHeaders() {
        Optional<Path> found = Stream.of(System.getenv("CUDA_HOME"), "/usr/local/cuda")
                .filter(Objects::nonNull)
                .flatMap(root -> Stream.of("include", "targets/x86_64-linux/include", "targets/sbsa-linux/include")
                        .map(folder -> Path.of(root, folder)))
                .filter(folder -> Files.exists(folder.resolve("cuda.h")))
                .findFirst();
        tool(found.isPresent(), "cuda.h (set CUDA_HOME)");
        return found.orElseThrow();
    }

    /** Why there is no GPU, or null. */
    static String whyNoGpu() {
        try (Shmem shmem = Shmem.init()) {
            shmem.device();
            return null;
        } catch (DeviceUnavailableException e) {
            return e.getMessage();
        }
    }

    public static void gpu() {
        String why = whyNoGpu();
        if (Boolean.getBoolean("oshmem.requireGpu")) {
            assertThat(why).isNull();
        }
        assumeTrue(why == null, why);
    }

    /** For a job of processes that uses the GPU, which {@code gpu-suite unmapped nic} cannot have. */
    public static void noSoftwareNic() {
        String library = System.getenv("OMPI_MCA_oshmem_transfer_ibgda_verbs_library");
        assumeTrue(
                library == null || !library.equals(System.getProperty("oshmem.softwareNic")),
                "the software NIC joins only the threads of one process");
    }
}
