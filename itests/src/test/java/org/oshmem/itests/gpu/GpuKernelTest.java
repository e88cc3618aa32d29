package org.oshmem.itests.gpu;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.oshmem.ElementType;
import org.oshmem.Op;
import org.oshmem.Shmem;
import org.oshmem.SymmetricFloats;
import org.oshmem.SymmetricInts;
import org.oshmem.Team;
import org.oshmem.device.Device;
import org.oshmem.device.DeviceGraph;
import org.oshmem.device.DeviceKernel;
import org.oshmem.device.DeviceModule;
import org.oshmem.device.DeviceStream;
import org.oshmem.itests.program.Launch;
import org.oshmem.itests.support.Needs;
import org.oshmem.itests.support.Run;
import org.oshmem.itests.support.TestJob;
import org.oshmem.spi.Collective;
import org.oshmem.testkit.model.CollectiveOracle;
import org.oshmem.testkit.model.KernelChecks;
import org.oshmem.testkit.model.Reduction;
import org.oshmem.testkit.model.Step;

/** Users' kernels on a real GPU. */
@Timeout(value = 300, threadMode = Timeout.ThreadMode.SEPARATE_THREAD) // with a transfer, compiling takes minutes
class GpuKernelTest {
    private static final String SCALE = """
            #include "oshmem.cuh"
            __device__ int launches;
            extern "C" __global__ void scale(oshmem::Shmem shmem, float* y, const float* x, float factor, long long count) {
                extern __shared__ float staged[];
                for (int i = threadIdx.x; i < count; i += blockDim.x) staged[i] = factor * x[i] + launches;
                shmem.put(oshmem::Block(), y, staged, count, (shmem.my_pe() + 1) % shmem.n_pes());
                if (threadIdx.x == 0 && blockIdx.x == 0) launches += gridDim.x == 1;
            }
            __global__ void mangled() {}
            """;

    private static final String REDUCE = """
            #include "oshmem.cuh"
            using namespace oshmem;
            #define REDUCE(T, Op) \\
                extern "C" __global__ void reduce_##T##_##Op(Team team, T* dest, const T* source, int count) { \\
                    team.reduce(Block(), Op(), dest, source, count); \\
                }
            """;

    @BeforeEach
    void needsGpu() {
        Needs.gpu();
    }

    @ParameterizedTest
    @CsvSource({
        "1,auto",
        "2,auto",
        "3,auto",
        "4,auto",
        "5,auto",
        "6,auto",
        "7,auto",
        "8,auto",
        "2,push",
        "7,push",
        "2,signal",
        "5,signal"
    })
    void everyScopeMatchesTheModel(int n, String form) {
        TestJob.run(n, "scoll_device_kernel_form=" + form, shmem -> {
            Team older = shmem.world().split2d(2).y();
            KernelChecks checks = new KernelChecks(shmem);
            checks.check(shmem.world(), 60);
            checks.check(older, 20);
            shmem.world()
                    .splitStrided(n - 1, -1, Math.max(1, n - 1))
                    .ifPresent(backwards -> checks.check(backwards, 20));
            checks.checkWords();
            checks.checkThatFlagsComeRound();
        });
    }

    @Test
    void processesMatchTheModel() throws Exception {
        Needs.noSoftwareNic();
        Launch.scenario("-n 2", "kernels").await().assertQuietSuccess();
    }

    /** The benchmark in {@link GpuWarpReductionTest} has no NaNs, and no floating-point sums that overflow. */
    @ParameterizedTest
    @ValueSource(strings = {"auto", "signal"})
    void kernelsReduceExtremeValues(String form) {
        Map<Reduction, String> cases = new LinkedHashMap<>();
        cases.put(new Reduction(ElementType.INT, Op.AVG, true), "int, Avg");
        cases.put(new Reduction(ElementType.LONG, Op.AVG, true), "i64, Avg");
        cases.put(new Reduction(ElementType.FLOAT, Op.AVG, true), "float, Avg");
        cases.put(new Reduction(ElementType.DOUBLE, Op.AVG, true), "double, Avg");
        cases.put(new Reduction(ElementType.SHORT, Op.AVG.bf16(), true), "bfloat16, Avg");
        cases.put(new Reduction(ElementType.SHORT, Op.MIN.fp16(), true), "half, Min");
        cases.put(new Reduction(ElementType.DOUBLE, Op.MAX, true), "double, Max");
        cases.put(new Reduction(ElementType.FLOAT, Op.COMPLEX_PROD, true), "float, ComplexProd");
        String source =
                REDUCE + cases.values().stream().map("REDUCE(%s)\n"::formatted).collect(joining());
        TestJob.run(3, "scoll_device_kernel_form=" + form, shmem -> {
            DeviceModule module = shmem.device().compile(source);
            CollectiveOracle oracle = new CollectiveOracle(shmem.device(), _ -> 21_000);
            Random own = new Random(shmem.myPe());
            try (DeviceStream stream = shmem.device().createStream()) {
                cases.forEach((reduction, name) -> {
                    DeviceKernel kernel = module.kernel("reduce_" + name.replace(", ", "_"));
                    for (int count : new int[] {38, 20_000}) {
                        oracle.check(shmem.world(), new Step(Collective.REDUCE, reduction, count, count), own, call -> {
                            kernel.launch(stream, 1, 64, shmem.world(), call.dest(), call.source(), count);
                            stream.synchronize();
                        });
                    }
                });
            }
        });
    }

    private static void assertScales(Shmem shmem, DeviceModule module) {
        Device gpu = shmem.device();
        SymmetricFloats x = gpu.mallocFloats(20_000), y = gpu.mallocFloats(20_000);
        DeviceKernel scale = module.kernel("scale").withSharedMemory(80_000);
        x.fill(shmem.myPe() + 1);
        try (DeviceStream stream = gpu.createStream()) {
            DeviceGraph graph = stream.capture(() -> scale.launch(stream, 1, 256, y, x, 3f, 20_000L));
            graph.launch(stream);
            graph.launch(stream);
            shmem.world().on(stream).barrier();
        }
        assertThat(y.toArray()).as("each PE has its own variables").containsOnly(3 * (2 - shmem.myPe()) + 1);
    }

    @Test
    void sourceAsEditorsSaveItCompiles() {
        TestJob.run(
                2, "", shmem -> assertScales(shmem, shmem.device().compile("\uFEFF" + SCALE.replace("\n", "\r\n"))));
    }

    private static byte[] buildWithNvcc(String text, String kind, Path folder) throws Exception {
        Run.oshmem("headers", folder).assertQuietSuccess();
        Path source = Files.writeString(folder.resolve("kernel.cu"), text), built = folder.resolve("built");
        Run.of(
                        Needs.cudaTool("nvcc"),
                        "-std=c++17",
                        "-arch=native",
                        kind,
                        "-I" + folder,
                        source.toString(),
                        "-o",
                        built.toString())
                .await()
                .assertQuietSuccess();
        return Files.readAllBytes(built);
    }

    @ParameterizedTest
    @ValueSource(strings = {"-cubin", "-fatbin", "-ptx"})
    void aModuleFromNvccLoads(String kind, @TempDir Path folder) throws Exception {
        byte[] image = buildWithNvcc(SCALE, kind, folder);
        TestJob.run(2, "", shmem -> {
            assertScales(shmem, shmem.device().load(image));
            if (kind.equals("-ptx")) {
                byte[] older = new String(image, UTF_8)
                        .replace("oshmem_state_1", "oshmem_state_0")
                        .getBytes(UTF_8);
                assertThatThrownBy(() -> shmem.device().load(older)).hasMessageContaining("lacks oshmem_state_1");
            }
        });
    }

    @Test
    void ptxTakesRegistersForTransfersOnlyInJobsThatNeedOne(@TempDir Path folder) throws Exception {
        String source = """
                #include "oshmem.cuh"
                extern "C" __global__ void fetch(oshmem::Shmem shmem, float* y, const float* x) {
                    *y = shmem.g(x, 1 - shmem.my_pe());
                }
                """;
        byte[] ptx = buildWithNvcc(source, "-ptx", folder);
        for (String peers : new String[] {"all", "none"}) {
            TestJob.run(2, "spml_cuda_kernel_peers=" + peers, shmem -> {
                Device gpu = shmem.device();
                SymmetricFloats x = gpu.mallocFloats(1), y = gpu.mallocFloats(1);
                x.fill(shmem.myPe() + 1);
                DeviceKernel fetch = gpu.load(ptx).kernel("fetch");
                try (DeviceStream stream = gpu.createStream()) {
                    fetch.launch(stream, 1, 1, y, x);
                    stream.synchronize();
                }
                assertThat(y.toArray()).containsExactly(2 - shmem.myPe());
                shmem.barrierAll();
                if (peers.equals("all")) {
                    assertThat(fetch.maxBlocks(256))
                            .isEqualTo(gpu.compile(source).kernel("fetch").maxBlocks(256));
                }
            });
        }
    }

    @Test
    void aModuleWithoutTransfersServesOnlyMappedPeers() {
        String source = "#define OSHMEM_NO_TRANSFERS\n" + SCALE;
        TestJob.run(
                2,
                "spml_cuda_kernel_peers=all",
                shmem -> assertScales(shmem, shmem.device().compile(source)));
        TestJob.run(
                2,
                "spml_cuda_kernel_peers=none",
                shmem -> assertThatThrownBy(() -> shmem.device().compile(source))
                        .hasMessageContaining("or with OSHMEM_NO_TRANSFERS"));
    }

    @Test
    void misuseNamesItsCause() {
        TestJob.run(2, "", shmem -> {
            Device gpu = shmem.device();
            assertThatThrownBy(() ->
                            gpu.compile("mine.cu", shmem.myPe() == 0 ? SCALE : "#include \"oshmem.cuh\"\n\nint x = y;"))
                    .hasMessageContaining("mine.cu(3)");
            assertThatThrownBy(() -> gpu.load(new byte[3])).hasMessageContaining("not a cubin");
            DeviceModule module = gpu.compile(SCALE);
            assertThatThrownBy(() -> module.kernel("mangled")).hasMessageContaining("declare it extern \"C\"");
            assertThatThrownBy(() -> module.kernel("scael")).hasMessageContaining("scale");
            DeviceKernel scale = module.kernel("scale");
            DeviceStream stream = gpu.createStream();
            SymmetricFloats x = gpu.mallocFloats(1), onHost = shmem.mallocFloats(1);
            assertThatThrownBy(() -> scale.launch(stream, 1, 32, x, x))
                    .hasMessageContaining("takes 4 arguments after the PE, but is given 2");
            assertThatThrownBy(() -> scale.launch(stream, 1, 32, x, x, 1.0, 0L))
                    .hasMessageContaining("argument 3 is of type Double, of 8 bytes, but the parameter has 4");
            assertThatThrownBy(() -> scale.launch(stream, 1, 32, x, onHost, 1f, 0L))
                    .hasMessageContaining("argument 2 is in host memory");
            assertThatThrownBy(() -> scale.launch(stream, 1, 1025, x, x, 1f, 0L))
                    .hasMessageContaining("a block of 1025 threads");
            assertThatThrownBy(() -> scale.withSharedMemory(1 << 20).launch(stream, 1, 32, x, x, 1f, 0L))
                    .hasMessageContaining("1048576 bytes of shared memory");
            int most = scale.maxBlocks(256);
            assertThatThrownBy(() -> scale.launch(stream, most + 1, 256, x, x, 1f, 0L))
                    .hasMessageContaining("only " + most + " of 256 threads fit");
            assertThatThrownBy(() -> scale.withWaitingBlocks(most).launch(stream, most + 1, 256, x, x, 1f, 0L))
                    .hasMessageContaining("threads fit");
            scale.withWaitingBlocks(most - 1).launch(stream, 100 * most, 256, x, x, 1f, 0L);
            scale.withoutWaits().launch(stream, 100 * most, 256, x, x, 1f, 0L);
            stream.synchronize();
        });
    }

    @Test
    void theLargestGridsAreResidentTogether() {
        TestJob.run(3, "", shmem -> {
            Device gpu = shmem.device();
            DeviceKernel meet = gpu.compile("""
                    #include "oshmem.cuh"
                    extern "C" __global__ void meet(oshmem::Shmem shmem, int* arrived) {
                        if (threadIdx.x < shmem.n_pes()) shmem.atomic_inc(arrived, threadIdx.x);
                        shmem.wait_until(oshmem::Block(), arrived, oshmem::Cmp::EQ, gridDim.x * shmem.n_pes());
                    }
                    """).kernel("meet");
            SymmetricInts arrived = gpu.mallocInts(1);
            try (DeviceStream stream = gpu.createStream()) {
                meet.launch(stream, meet.maxBlocks(256), 256, arrived);
            }
            assertThat(arrived.get(0)).isEqualTo(3 * meet.maxBlocks(256)).isGreaterThan(100);
        });
    }
}
