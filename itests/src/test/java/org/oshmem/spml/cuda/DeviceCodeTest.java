package org.oshmem.spml.cuda;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.oshmem.spml.cuda.HostThreads.constant;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.oshmem.itests.support.OnlyCompiles;
import org.oshmem.itests.support.Run;
import org.oshmem.runtime.mca.DeviceHeaders;
import org.oshmem.runtime.mca.Registry;
import org.oshmem.spml.cuda.compile.KernelSource;
import org.oshmem.spml.cuda.compile.Ptx;
import org.oshmem.spml.cuda.stream.KernelFault;
import org.oshmem.spml.cuda.stream.KernelWatch;
import org.oshmem.testkit.model.KernelChecks;

/** Compiles the header and the transport's kernels for the GPU, and runs them on host threads. No GPU is needed. */
@Order(0) // early, so that the @OnlyCompiles tests get the core that this one often leaves idle
class DeviceCodeTest {
    private static final KernelSource EXCHANGE = KernelSource.builtIn("exchange.cu", "exchange.cuh");

    private static SortedMap<String, String> composed() {
        return new DeviceHeaders(Registry.load()).files();
    }

    @ParameterizedTest
    @ValueSource(ints = {75, 90})
    @OnlyCompiles
    void theTransportsKernelsCompile(int architecture) {
        assertThat(CudaBindingTest.compile(KernelSource.builtIn("memory.cu"), architecture))
                .contains("fill", "copy_blocks", "put_signal", "await_signal");
        assertThat(CudaBindingTest.compile(EXCHANGE, architecture)).contains("exchange_few", "exchange_many", "upload");
    }

    @Test
    @OnlyCompiles
    void theWholeHeaderCompilesWithItsMarkers() {
        // The transfers would double the time. Their self-test and the examples compile them, and those
        // tests also go on from PTX to machine code.
        KernelSource source =
                new KernelSource("checks.cu", "#define OSHMEM_NO_TRANSFERS\n" + KernelChecks.SOURCE, composed());
        assertThat(Ptx.of(CudaBindingTest.nvrtc(), source, 90))
                .contains("oshmem_header", "oshmem_state_1", "oshmem_scoll_device_1", "flags_come_round")
                .doesNotContain("oshmem_transfer_");
    }

    @Test
    @OnlyCompiles
    void theSelfTestOfTransfersCompiles() {
        String source = KernelSource.builtIn("transfer.cu").text();
        assertThat(CudaBindingTest.compile(new KernelSource("transfer.cu", source, composed()), 75))
                .contains("self_test", "complete", "oshmem_transfer_proxy_1", "oshmem_transfer_ibgda_1");
    }

    @ParameterizedTest
    @CsvSource({"examples/Jacobi.java,relax_and_put", "examples/MoE.java,combine", "docs/kernels.md,step"})
    @OnlyCompiles
    void theKernelsOfTheExamplesAndTheManualCompile(String file, String kernel) throws Exception {
        String source = "constexpr long VALUES = 8;\n"
                + Files.readString(Run.CHECKOUT.resolve(file)).split("\"\"\"", 3)[1];
        assertThat(CudaBindingTest.compile(new KernelSource("example.cu", source, composed()), 90))
                .contains(kernel);
    }

    @Test
    @OnlyCompiles
    void theToolkitsHalfTypesReduce() {
        String source = """
                #include <cuda_bf16.h>
                #include <cuda_fp16.h>
                #include "oshmem.cuh"
                extern "C" __global__ void halves(oshmem::Team team, __half* a, __nv_bfloat16* b) {
                    team.reduce(oshmem::Warp(), oshmem::Avg(), a, a, 9);
                    team.reduce(oshmem::ComplexProd(), b, b, 8);
                }
                """;
        assertThat(CudaBindingTest.compile(new KernelSource("halves.cu", source, composed()), 75))
                .contains("halves");
    }

    @Test
    @OnlyCompiles
    void anErrorInACallPointsAtTheUsersLine() {
        String source = "#include \"oshmem.cuh\"\n__global__ void k(oshmem::Shmem shmem, float* x) {\n%s;\n}";
        assertThatThrownBy(() -> CudaBindingTest.compile(
                        new KernelSource("mine.cu", source.formatted("shmem.atomic_xor(x, 1, 0)"), composed()), 90))
                .hasMessageContaining("bitwise atomics take integers")
                .hasMessageContaining("line 3 of mine.cu");
        assertThatThrownBy(() -> CudaBindingTest.compile(
                        new KernelSource("mine.cu", source.formatted("shmem.barrier_all()"), KernelSource.HEADERS), 90))
                .hasMessageContaining("none of the selected scoll components")
                .hasMessageContaining("line 3 of mine.cu");
    }

    @Test
    void theHeaderMatchesTheModelOnHostThreads(@TempDir Path folder) throws Exception {
        Map<String, String> files = composed();
        files.put("kernel_checks.cu", KernelChecks.SOURCE);
        files.put(
                "pe_layout.h",
                "constexpr int PE_BYTES = %d, PE_TEAM = %d, PE_COUNT = %d, PE_IS_WORLD = %d;\n"
                        .formatted(
                                CudaFunction.PE_BYTES,
                                CudaFunction.PE_TEAM,
                                CudaFunction.PE_COUNT,
                                CudaFunction.PE_IS_WORLD));
        HostThreads.assertMatchesTheModel("kernels_on_host.cpp", files, folder);
    }

    @Test
    void messagesMatchTheModelOnHostThreads(@TempDir Path folder) throws Exception {
        Map<String, String> files = new TreeMap<>(EXCHANGE.headers());
        files.put(
                "state_layout.h",
                HostThreads.assertions(
                        "sizeof(State)",
                        DeviceState.BYTES,
                        "offsetof(State, watch)",
                        40,
                        "offsetof(State, transfer)",
                        DeviceState.TRANSFER,
                        "NIC_ERROR",
                        constant(KernelFault.class, "NIC_ERROR"),
                        "offsetof(State, region_count)",
                        DeviceState.REGION_COUNT,
                        "offsetof(State, regions)",
                        DeviceState.REGIONS,
                        "sizeof(HeapRegion)",
                        DeviceState.REGION_BYTES,
                        "MAX_REGIONS",
                        DeviceState.MAX_REGIONS,
                        "sizeof(TeamState) / 8",
                        DeviceState.TEAM_WORDS,
                        "offsetof(TeamState, tuning) / 8",
                        DeviceState.TEAM_WORDS - DeviceState.TUNING_WORDS,
                        "offsetof(Watch, abort)",
                        constant(KernelWatch.class, "ABORT"),
                        "offsetof(Watch, stuck)",
                        constant(KernelWatch.class, "STUCK"),
                        "offsetof(Watch, fault)",
                        constant(KernelWatch.class, "FAULT"),
                        "offsetof(Watch, details)",
                        constant(KernelWatch.class, "DETAILS"),
                        "sizeof(Watch) <= " + constant(KernelWatch.class, "STREAM_WAIT"),
                        1,
                        "BAD_PE",
                        constant(KernelFault.class, "BAD_PE"),
                        "NOT_SYMMETRIC",
                        constant(KernelFault.class, "NOT_SYMMETRIC"),
                        "NO_ROUTE",
                        constant(KernelFault.class, "NO_ROUTE"),
                        "CALLS_DIFFER",
                        constant(KernelFault.class, "CALLS_DIFFER"),
                        "MESSAGES_DIFFER",
                        constant(KernelFault.class, "MESSAGES_DIFFER"),
                        "BAD_COUNTS",
                        constant(KernelFault.class, "BAD_COUNTS"),
                        "DEST_TOO_SHORT",
                        constant(KernelFault.class, "DEST_TOO_SHORT"),
                        "sizeof(Pipe)",
                        CudaPipes.PIPE_HEADER_BYTES,
                        "offsetof(Pipe, waiting)",
                        CudaPipes.WAITING,
                        "offsetof(Pipe, untaken)",
                        CudaPipes.UNTAKEN,
                        "sizeof(Slot) - CHUNK_BYTES",
                        CudaPipes.SLOT_BYTES - MessageList.CHUNK_BYTES,
                        "CHUNK_BYTES / WARP_LANES * 32",
                        MessageList.CHUNK_BYTES,
                        "EAGER_BYTES",
                        MessageList.EAGER_BYTES,
                        "Message::ADDRESS",
                        MessageList.ADDRESS,
                        "Message::SLOT_SHIFT",
                        MessageList.SLOT_SHIFT,
                        "sizeof(Message) / 8",
                        MessageList.WORDS,
                        "sizeof(Lane) / 8",
                        ExchangeLaunch.LANE_WORDS,
                        "sizeof(Exchange) / 8",
                        ExchangeLaunch.HEADER_FIELDS,
                        "Lane::RECEIVE",
                        ExchangeLaunch.RECEIVE,
                        "Lane::COPY",
                        ExchangeLaunch.COPY));
        HostThreads.assertMatchesTheModel("exchange_on_host.cpp", files, folder);
    }
}
