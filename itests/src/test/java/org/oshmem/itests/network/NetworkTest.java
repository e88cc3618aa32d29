package org.oshmem.itests.network;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.oshmem.Shmem;
import org.oshmem.Span;
import org.oshmem.SymmetricLongs;
import org.oshmem.device.Device;
import org.oshmem.itests.model.AlltoallModel;
import org.oshmem.itests.model.CollectiveModel;
import org.oshmem.itests.model.HeapModel;
import org.oshmem.itests.model.TransferModel;
import org.oshmem.itests.program.Launch;
import org.oshmem.itests.program.Scenarios;
import org.oshmem.itests.support.Concurrent;
import org.oshmem.itests.support.Needs;
import org.oshmem.itests.support.Run;
import org.oshmem.itests.support.TestJob;

/** UCX and the two-level collectives, mostly with PEs as threads. */
class NetworkTest {
    static Stream<Arguments> jobs() {
        String smallSteps = " scoll_hier_buffer_size=4k";
        return Stream.of(
                Arguments.of(2, TestJob.UCX),
                Arguments.of(3, TestJob.UCX + " scoll=basic"),
                Arguments.of(6, TestJob.UCX + smallSteps),
                Arguments.of(4, TestJob.TWO_HOSTS),
                Arguments.of(5, TestJob.TWO_HOSTS + smallSteps),
                Arguments.of(4, TestJob.TWO_HOSTS + " scoll=basic"),
                Arguments.of(7, TestJob.EMULATED + smallSteps));
    }

    @ParameterizedTest
    @MethodSource("jobs")
    void collectivesAndTransfersMatchTheModel(int n, String settings) {
        TestJob.run(n, settings, shmem -> {
            Scenarios.collectiveModel(shmem);
            Scenarios.alltoallModel(shmem);
        });
    }

    @Test
    void blocksLargerThanAMessageArriveWhole() {
        TestJob.run(2, TestJob.UCX + " scoll_hier_buffer_size=1m", shmem -> {
            AlltoallModel.check(shmem, shmem, AlltoallModel.blocking(shmem.world()), 3, 700_000);
            int count = 100_001, peer = 1 - shmem.myPe();
            SymmetricLongs remote = shmem.mallocLongs(2L * count);
            long[] values = LongStream.range(0, count).toArray(), read = new long[count];
            shmem.iput(remote, Span.of(values), 2, 1, count, peer);
            shmem.quiet();
            shmem.iget(Span.of(read), remote, 1, 2, count, peer);
            assertThat(read).isEqualTo(values);
        });
    }

    @Test
    void atomicsFromNearAndFarLoseNoUpdate() {
        TestJob.run(4, TestJob.TWO_HOSTS, Scenarios::countOnOneWord);
    }

    /** The emulated GPUs of even and of odd PEs cannot reach each other. */
    private static final String TWO_GPU_HOSTS = "spml=emulated,ucx spml_emulated_priority=80 spml_emulated_hosts=2";

    @Test
    void deviceArraysCrossHosts() {
        TestJob.run(3, TWO_GPU_HOSTS + " spml_ucx_device_memory=host", shmem -> {
            Device gpu = shmem.device();
            TransferModel.check(shmem, gpu, gpu);
            TransferModel.check(shmem, gpu, shmem);
            TransferModel.check(shmem, shmem, gpu);
            TransferModel.checkElements(shmem, gpu);
            AlltoallModel.check(shmem, gpu, AlltoallModel.blocking(shmem.world()), 1, 512);
            new CollectiveModel(gpu, 3)
                    .check(
                            shmem.world(),
                            1,
                            List.of(
                                    CollectiveModel.Kind.BROADCAST,
                                    CollectiveModel.Kind.FCOLLECT,
                                    CollectiveModel.Kind.COLLECT),
                            18);
            HeapModel.checkRandomAllocations(shmem, gpu);
        });
    }

    @ParameterizedTest
    @CsvSource({"cuda,GPU arrays cross hosts only with UCX 1.19 or later", "none,spml_ucx_device_memory is none"})
    void aUcxThatCannotServeTheGpuSaysWhyAndTheJobGoesOn(String kind, String reason) {
        TestJob.run(2, TWO_GPU_HOSTS + " spml_ucx_device_memory=" + kind, shmem -> {
            SymmetricLongs array = shmem.device().mallocLongs(1);
            assertThatThrownBy(() -> shmem.p(array, 0, 1, 1 - shmem.myPe()))
                    .hasMessageContaining("nothing reaches the GPU memory of PE")
                    .hasMessageContaining(reason);
            Scenarios.countOnOneWord(shmem);
        });
    }

    @Test
    void aMissingLibraryNamesThePackageButOnlyIfItIsNeeded() {
        assertThatThrownBy(() -> TestJob.run(2, TestJob.UCX + " spml_ucx_library=/nowhere/libucp.so", _ -> {}))
                .hasMessageContaining("cannot load /nowhere/libucp.so; install Debian's libucx0");
        assertThatCode(() -> TestJob.run(2, "spml_ucx_library=/nowhere/libucp.so", Shmem::barrierAll))
                .doesNotThrowAnyException();
        assertThatThrownBy(() -> TestJob.run(2, TestJob.UCX + " spml_ucx_tls=tcp spml_ucx_devices=nothing", _ -> {}))
                .hasMessageContaining("spml_ucx_devices");
    }

    @Test
    void aLibraryThatIsTooOldIsRefused(@TempDir Path folder) throws Exception {
        Path source = Files.writeString(
                folder.resolve("old.cpp"),
                "extern \"C\" void ucp_get_version(int* a, int* b, int* c) { *a = 1, *b = 9; }");
        Path library = folder.resolve("libucp.so");
        Run.of(Needs.compiler(), "-shared", "-fPIC", source.toString(), "-o", library.toString())
                .await()
                .assertQuietSuccess();
        assertThatThrownBy(() -> TestJob.run(2, TestJob.UCX + " spml_ucx_library=" + library, _ -> {}))
                .hasMessageContaining("needs UCX 1.13 or later, but " + library + " is 1.9");
    }

    @Concurrent
    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "system|doctor|ok +paths +of ucx, between hosts;\\s+puts and gets: the target's CPU, because UCX uses no RDMA",
                "conda|info --hosts 2|ucx +atomics and signals +the target's CPU, because UCX uses no RDMA .*tcp/lo"
            })
    void infoAndDoctorShowThePaths(String which, String command, String line) throws Exception {
        ProcessBuilder tool = Run.command(command);
        tool.environment().put("CONDA_PREFIX", Needs.clusterPrefix(which).toString());
        assertThat(new Run(tool).await().assertQuietSuccess().out()).containsPattern(line);
    }

    @Test
    @Concurrent
    void theJvmKeepsItsSignalsAndOneHostOpensNoPort() throws Exception {
        Needs.ucx();
        assertThat(Launch.scenario("-n 2", "describeProcess")
                        .await()
                        .assertQuietSuccess()
                        .lines())
                .containsOnly("libjvm.so listens false");
        assertThat(Launch.scenario("-n 2 --mca spml ucx", "describeProcess")
                        .await()
                        .assertQuietSuccess()
                        .lines())
                .containsOnly("libjvm.so listens true");
    }
}
