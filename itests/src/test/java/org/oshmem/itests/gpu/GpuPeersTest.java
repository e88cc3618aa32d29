package org.oshmem.itests.gpu;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.oshmem.Shmem;
import org.oshmem.SymmetricInts;
import org.oshmem.device.Device;
import org.oshmem.device.DeviceStream;
import org.oshmem.itests.program.EmbeddedGpuTasks;
import org.oshmem.itests.support.Needs;
import org.oshmem.itests.support.Run;
import org.oshmem.itests.support.TestJob;

/** What PEs find out about each other's processes, GPUs and links. */
class GpuPeersTest {
    @BeforeEach
    void needsGpu() {
        Needs.gpu();
    }

    /** Each PE's kernel counts on every PE, and says which of them it maps. */
    static int[] countAndListMapped(Shmem shmem) {
        Device gpu = shmem.device();
        SymmetricInts counter = gpu.mallocInts(1), mapped = gpu.mallocInts(shmem.nPes());
        var count = gpu.compile("""
                #include "oshmem.cuh"
                extern "C" __global__ void count(oshmem::Shmem shmem, int* counter, int* mapped) {
                    for (int pe = 0; pe < shmem.n_pes(); pe++) {
                        shmem.atomic_inc(counter, pe);
                        mapped[pe] = shmem.ptr(counter, pe) != nullptr;
                    }
                }
                """).kernel("count");
        shmem.barrierAll();
        try (DeviceStream stream = gpu.createStream()) {
            count.launch(stream, 1, 1, counter, mapped);
        }
        shmem.barrierAll();
        assertThat(counter.get(0)).isEqualTo(shmem.nPes());
        return mapped.toArray();
    }

    @Test
    void tasksOfOneJvmShareTheGpu(@TempDir Path folder) throws Exception {
        Needs.noSoftwareNic();
        EmbeddedGpuTasks.run(folder, 0, 2, 2);
    }

    @Test
    void tasksOfOneJvmShareTheGpuWithThoseOfAnother(@TempDir Path folder) throws Exception {
        Needs.noSoftwareNic();
        Run other = Run.of(
                Path.of(System.getProperty("java.home"), "bin/java").toString(),
                "--enable-native-access=ALL-UNNAMED",
                "-Doshmem.checkout=" + Run.CHECKOUT,
                "-cp",
                System.getProperty("java.class.path"),
                EmbeddedGpuTasks.class.getName(),
                folder.toString(),
                "2",
                "4",
                "4");
        try {
            EmbeddedGpuTasks.run(folder, 0, 2, 4);
            assertThat(other.await().status()).isZero();
        } finally {
            other.process.destroyForcibly();
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"spml_cuda_hosts=2", "spml_cuda_mapping=refused", "spml_cuda_atomics=none"})
    void aPretenceDecidesWhomKernelsMap(String setting) {
        int island = setting.contains("hosts") ? 2 : setting.contains("mapping") ? 1 : 4;
        TestJob.run(4, setting, shmem -> {
            int[] mapped = countAndListMapped(shmem);
            for (int pe = 0; pe < 4; pe++) {
                assertThat(mapped[pe] == 1).as("PE %d", pe).isEqualTo(pe / island == shmem.myPe() / island);
            }
        });
    }
}
