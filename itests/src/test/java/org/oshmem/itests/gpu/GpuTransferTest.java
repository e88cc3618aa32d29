package org.oshmem.itests.gpu;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.sun.jna.NativeLibrary;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestFactory;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.oshmem.JobFailedException;
import org.oshmem.SymmetricInts;
import org.oshmem.device.Device;
import org.oshmem.device.DeviceKernel;
import org.oshmem.device.DeviceStream;
import org.oshmem.device.DeviceUnavailableException;
import org.oshmem.itests.program.Launch;
import org.oshmem.itests.support.Needs;
import org.oshmem.itests.support.Run;
import org.oshmem.itests.support.TestJob;
import org.oshmem.testkit.TransferConformance;
import org.oshmem.testkit.model.KernelChecks;

/** Kernels whose peers are not mapped. {@link SimulatedGpuTest} runs these where there is no GPU. */
@Timeout(300)
class GpuTransferTest {
    @TempDir
    static Path folder;

    static String nic;

    @BeforeAll
    static void buildTheSoftwareNic() throws Exception {
        Needs.gpu();
        nic = System.getProperty("oshmem.softwareNic"); // gpu-suite brings one, for a machine without rdma-core
        if (nic != null) {
            return;
        }
        Needs.verbs();
        for (String name : List.of("software_nic.cpp", "software_fabric.h")) {
            try (InputStream in = GpuTransferTest.class.getResourceAsStream(name)) {
                Files.copy(in, folder.resolve(name));
            }
        }
        Path source = folder.resolve("software_nic.cpp");
        nic = folder.resolve("libnic.so").toString();
        Run.of(Needs.compiler(), "-std=c++20", "-O1", "-shared", "-fPIC", "-pthread", source.toString(), "-o", nic)
                .await()
                .assertQuietSuccess();
    }

    static void setVariable(String name, String value) {
        NativeLibrary.getProcess().getFunction("setenv").invokeInt(new Object[] {name, value, 1});
    }

    @AfterEach
    void mend() {
        Stream.of("SOFTWARE_NIC", "SOFTWARE_NIC_DEVICES", "SOFTWARE_NIC_SYSFS", "SIMULATED_CUDA", "SIMULATED_EDIT")
                .forEach(name -> setVariable(name, ""));
    }

    private static TransferConformance ibgda() {
        return TransferConformance.of("ibgda")
                .with("transfer_ibgda_enable", "1")
                .with("transfer_ibgda_verbs_library", nic)
                .with("transfer_ibgda_mlx5_library", nic);
    }

    static String withNic(String more) {
        return "spml_cuda_kernel_peers=none transfer_ibgda_enable=1 transfer_ibgda_verbs_library=" + nic
                + " transfer_ibgda_mlx5_library=" + nic + " " + more;
    }

    @TestFactory
    TransferConformance theProxyWithTinyRingsOverSharedMemory() {
        return TransferConformance.of("proxy").with("transfer_proxy_ring_slots", "16");
    }

    /** The user's blocks fill the GPU while they wait for answers, so there is no room to start the proxy's kernel. */
    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void theProxyServesWhileTheGpuIsFull(boolean usesKernel) {
        TestJob.run(2, "spml_cuda_kernel_peers=none transfer_proxy_kernel=" + usesKernel, shmem -> {
            Device gpu = shmem.device();
            DeviceKernel count = gpu.compile("""
        #include "oshmem.cuh"
        extern "C" __global__ void count(oshmem::Shmem shmem, int* counter, int* seen) {
            if (oshmem::Block().rank() == 0) seen[shmem.atomic_fetch_inc(counter, 1 - shmem.my_pe())] = 1;
            oshmem::Block().sync();
        }
        """).kernel("count");
            int threads = gpu.name().startsWith("simulated") ? 2 : 512, blocks = 4 * count.maxBlocks(threads);
            SymmetricInts counter = gpu.mallocInts(1), seen = gpu.mallocInts(blocks);
            try (DeviceStream stream = gpu.createStream()) {
                count.withoutWaits().launch(stream, blocks, threads, counter, seen);
            }
            assertThat(seen.toArray()).containsOnly(1);
            shmem.barrierAll();
        });
    }

    @TestFactory
    TransferConformance theProxyWithCopiesAlone() {
        return TransferConformance.of("proxy").with("transfer_proxy_kernel", "0");
    }

    @TestFactory
    TransferConformance theProxyOverUcx() {
        Needs.ucx();
        return TransferConformance.of("proxy").with("spml", "cuda,ucx");
    }

    @TestFactory
    TransferConformance ibgdaWithTinyQueues() {
        return ibgda().with("transfer_ibgda_depth", "8");
    }

    /** Only the simulated GPU can be made to need the flushes and the doorbell thread. */
    @TestFactory
    TransferConformance ibgdaWithBigEndianResultsFlushesAndAThreadForTheDoorbell() {
        setVariable("SOFTWARE_NIC", "big_endian");
        setVariable("SIMULATED_CUDA", "no_registers unordered");
        return ibgda();
    }

    private static boolean runs(String thread) {
        return Thread.getAllStackTraces().keySet().stream()
                .anyMatch(each -> each.getName().equals(thread));
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "''|software_0/down|software_0: its port 1 is not active",
                "no_peermem no_dmabuf|''|needs the module nvidia_peermem",
                "error_after=5|''|the NIC reports no answer from the peer",
                "fatal_after=5|''|software_0 reports a fatal error"
            })
    void ibgdaThatFailsGivesWayToTheProxyUnlessItIsTheOnlyOne(String defect, String devices, String reason) {
        setVariable("SOFTWARE_NIC_DEVICES", devices);
        setVariable("SOFTWARE_NIC", defect);
        TestJob.run(2, withNic(""), shmem -> {
            new KernelChecks(shmem).checkWords(2);
            assertThat(runs("oshmem-proxy-" + shmem.myPe())).isTrue();
        });
        TestJob.run(
                2,
                withNic("transfer=ibgda"),
                shmem -> assertThatThrownBy(shmem::device)
                        .isInstanceOf(DeviceUnavailableException.class)
                        .hasMessageContaining("ibgda failed on PE 0")
                        .hasMessageContaining(reason));
    }

    @Test
    void ibgdaIsTakenOnlyIfAskedForAndNoTransferIfAllAreMapped() {
        for (String settings : List.of(withNic(""), withNic("transfer_ibgda_enable=0"), "")) {
            TestJob.run(2, settings, shmem -> {
                shmem.device();
                assertThat(runs("oshmem-proxy-0")).as(settings).isEqualTo(settings.endsWith("=0"));
                shmem.barrierAll();
            });
        }
    }

    @Test
    void anErrorCompletionFailsTheJob() {
        setVariable("SOFTWARE_NIC", "error_after=2000");
        assertThatThrownBy(() -> TestJob.run(2, withNic(""), shmem -> new KernelChecks(shmem).checkAFlood()))
                .isInstanceOf(JobFailedException.class)
                .hasMessageContaining("a kernel of PE 0 could not reach PE 1: the NIC reports no answer from the peer");
    }

    @Test
    void anErrorThatOnlyAnEventReportsFailsTheJob() {
        setVariable("SOFTWARE_NIC", "fatal_after=500");
        assertThatThrownBy(() -> TestJob.run(2, withNic(""), shmem -> new KernelChecks(shmem).checkAFlood()))
                .isInstanceOf(JobFailedException.class)
                .hasMessageContaining("has stopped: software_0 reports a fatal error");
        assertThat(NativeLibrary.getInstance(nic)
                        .getFunction("software_nic_unacknowledged_events")
                        .invokeInt(new Object[0]))
                .isZero();
    }

    @Test
    void ibgdaPlacesWritesInOrderAcrossAFence() {
        setVariable("SOFTWARE_NIC", "slow");
        TestJob.run(2, withNic("transfer=ibgda"), shmem -> new NicChecks(shmem).checkFences());
    }

    @Test
    void ibgdasAtomicsOnAShortExcludeEachOtherAndLeaveItsNeighbourAlone() {
        setVariable("SOFTWARE_NIC", "slow");
        TestJob.run(2, withNic("transfer=ibgda"), shmem -> new NicChecks(shmem).checkShorts());
    }

    @Test
    void ibgdaNeverOverrunsACompletionQueue() {
        TestJob.run(2, withNic("transfer=ibgda transfer_ibgda_depth=8"), shmem -> new NicChecks(shmem).checkBursts(16));
    }

    /** A real GPU may be unable to export a dma-buf. Then that must be the reason given. */
    @Test
    void withoutPeermemIbgdaRegistersADmaBuf() {
        setVariable("SOFTWARE_NIC", "no_peermem");
        TestJob.run(2, withNic("transfer=ibgda"), shmem -> {
            try {
                shmem.device();
            } catch (DeviceUnavailableException e) {
                assertThat(e).hasMessageContaining("cuMemGetHandleForAddressRange failed");
                assertThat(this).isNotInstanceOf(SimulatedTransfers.class);
                return;
            }
            new NicChecks(shmem).checkFences();
        });
    }

    @Test
    void collectivesThatDifferFailTheJob() {
        for (String settings : List.of("spml_cuda_kernel_peers=none", withNic("transfer=ibgda"))) {
            assertThatThrownBy(() -> TestJob.run(2, settings, shmem -> new KernelChecks(shmem).goWrong(5)))
                    .isInstanceOf(JobFailedException.class)
                    .hasMessageContaining("collective calls differ");
        }
    }

    @ParameterizedTest
    @CsvSource({
        "proxy,0,the proxy of PE 1 has stopped",
        "peer,0,PE 1 threw java.lang.ArithmeticException",
        "peer,6,PE 1 threw java.lang.ArithmeticException"
    })
    void aDeathReleasesTheKernels(String who, int kernel, String message) throws InterruptedException {
        Set<Thread> pes = ConcurrentHashMap.newKeySet();
        assertThatThrownBy(() -> TestJob.run(2, "spml_cuda_kernel_peers=none", shmem -> {
                    KernelChecks checks = new KernelChecks(shmem);
                    pes.add(Thread.currentThread());
                    if (shmem.myPe() == 1 && who.equals("peer")) {
                        Thread.sleep(100);
                        throw new ArithmeticException();
                    }
                    if (shmem.myPe() == 1) {
                        Thread.getAllStackTraces().keySet().stream()
                                .filter(each -> each.getName().equals("oshmem-proxy-1"))
                                .forEach(Thread::interrupt);
                    }
                    checks.goWrong(kernel);
                }))
                .isInstanceOf(JobFailedException.class)
                .hasMessageContaining(message);
        for (Thread pe : pes) {
            assertThat(pe.join(Duration.ofSeconds(2))).as(pe + " has ended").isTrue();
        }
    }

    /** In a new JVM, where the threads of JNA and of the transfer are younger than the job. */
    @ParameterizedTest
    @ValueSource(strings = {"spml_cuda_kernel_peers=all", "spml_cuda_kernel_peers=none", "transfer=ibgda"})
    void aWaitThatNobodyIsLeftToEndFailsTheJob(String setting) throws Exception {
        String settings = setting.endsWith("ibgda") ? withNic(setting) : setting;
        ProcessBuilder job = Launch.scenarioCommand(
                "-n 2 --threads" + TestJob.options(settings + " spml_cuda_patience=1"), "leavesAKernelWaiting");
        job.environment().put("SIMULATED_CUDA", "no_registers");
        assertThat(new Run(job).await().err()).contains("PE 1 left the job", "the wait in a kernel or stream of PE 0");
    }

    @Test
    void aKernelThatStandsStillIsInTheReport() {
        String settings = "spml_cuda_kernel_peers=none";
        TestJob.run(2, settings, KernelChecks::new); // compiles, which is a long wait too
        assertThatThrownBy(() -> TestJob.run(2, settings + " shmem_base_timeout=3", shmem -> {
                    KernelChecks checks = new KernelChecks(shmem);
                    Thread.sleep(shmem.myPe() * 60_000L);
                    checks.goWrong(0);
                }))
                .hasMessageContaining("PE 1: running its own code at GpuTransferTest.java:")
                .hasMessageContaining("PE 0: in a stream at KernelChecks.java:");
    }

    @Test
    void theBenchmarksCheckTheirDataThroughTheProxy() throws Exception {
        assertThat(Run.oshmem(
                                "bench --device --csv --sizes 16 --mca spml_cuda_kernel_peers none block_alltoall block_put thread_put_rate thread_get thread_get_busy")
                        .assertQuietSuccess()
                        .lines())
                .hasSize(6);
    }

    /**
     * For {@link SimulatedTransfers}: the simulated compiler puts a bug into the device code, and the transfer's
     * self-test must find it.
     */
    static void assertAnEditIsCaught(String edit, String symptom) {
        setVariable("SIMULATED_EDIT", edit);
        TestJob.run(
                2,
                withNic("transfer=ibgda spml_cuda_cache=" + folder.resolve("cache" + edit.hashCode())),
                shmem -> assertThatThrownBy(shmem::device).hasMessageContaining(symptom));
    }
}
