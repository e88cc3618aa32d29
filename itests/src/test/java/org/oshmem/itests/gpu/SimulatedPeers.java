package org.oshmem.itests.gpu;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.Map;
import java.util.function.Supplier;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.Test;
import org.oshmem.SymmetricInts;
import org.oshmem.itests.program.Launch;
import org.oshmem.itests.support.Embedded;
import org.oshmem.itests.support.Run;
import org.oshmem.itests.support.TestJob;
import org.oshmem.mca.Param;
import org.oshmem.mca.Settings;
import org.oshmem.spml.cuda.CudaComponent;
import org.oshmem.spml.cuda.memory.SimulatedLinks;

/** What {@link SimulatedGpuTest} runs on a host with several GPUs and an old driver, as {@link #OPTIONS} describes. */
class SimulatedPeers {
    static final String OPTIONS = "gpus=4 arch=90 driver=12020 nvrtc=12040";

    private static final Map<String, Supplier<String>> DOCTOR = new CudaComponent().probes(new Settings() {
        @Override
        public <T> T get(Param<T> param) {
            return param.defaultValue();
        }
    });

    @Nested
    class Links extends SimulatedLinks {}

    @Nested
    class HostCopies extends GpuHostCopiesTest {}

    @Test
    void tasksOfOneJvmSpreadOverTheGpusAndUseEachOthersPointers() throws Exception {
        assertThat(Embedded.run(
                        3,
                        (rank, builder) -> builder.run(shmem -> {
                            assertThat(shmem.device().ordinal()).isEqualTo(rank);
                            SymmetricInts word = shmem.device().mallocInts(1);
                            shmem.p(word, 0, rank + 1, (rank + 1) % 3);
                            shmem.barrierAll();
                            assertThat(word.get(0)).isEqualTo((rank + 2) % 3 + 1);
                        })))
                .containsOnlyNulls();
    }

    @Test
    void anOldDriverOpensTheDeviceThoughATransferIsNeeded() {
        SimulatedLinks.with(
                "atomic=2",
                () -> TestJob.run(3, "", shmem -> {
                    shmem.device(shmem.myPe());
                    assertThatThrownBy(() -> shmem.device().load(".version 8.0".getBytes(UTF_8)))
                            .hasMessageContaining("needs NVIDIA driver 550");
                }));
    }

    @Test
    void aLinkWithoutAtomicsMakesEveryPeNeedATransfer() {
        SimulatedLinks.with(
                "atomic=2",
                () -> TestJob.run(
                        3,
                        "transfer=ibgda",
                        shmem -> assertThatThrownBy(() -> shmem.device(shmem.myPe()))
                                .hasMessageContaining("no transfer lets kernels reach")));
    }

    @Test
    void aRefusedContextPointsToTheHardwareQueues() throws Exception {
        ProcessBuilder job = Launch.scenarioCommand("-n 1 --threads", "deviceModel");
        job.environment().put("SIMULATED_CUDA", "crowded");
        assertThat(new Run(job).await().err())
                .contains("asks for 32 queues", "set CUDA_DEVICE_MAX_CONNECTIONS to fewer");
    }

    @Test
    void aCompilerThatIsTooNewForTheDriverIsNamed() {
        SimulatedLinks.with(
                "nvrtc=13000",
                () -> assertThatThrownBy(DOCTOR.get("GPU")::get)
                        .hasMessageContainingAll("NVRTC 13.0 (", "needs a newer driver", "install NVRTC 12"));
    }

    @Test
    void theDoctorLoadsAKernelAndListsTheLinks() {
        assertThat(DOCTOR.get("GPU").get())
                .contains("CUDA 12.2 starts, and sees 4 GPUs; GPU 0 loads a kernel from NVRTC 12.4")
                .endsWith("for sm_90");
        SimulatedLinks.with(
                "linked=3 atomic=2",
                () -> assertThat(DOCTOR.get("GPU links").get())
                        .contains(
                                "GPU 1: simulated GPU at 0000:01:00.0, maps 0 with atomics, maps 2 without atomics, cannot map 3;")
                        .endsWith("cannot map 0 1 2"));
    }
}
