package org.oshmem.spml.cuda;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;
import static org.oshmem.spml.cuda.HostThreads.constant;

import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.oshmem.itests.support.Needs;
import org.oshmem.itests.support.Run;
import org.oshmem.spml.cuda.compile.KernelSource;
import org.oshmem.spml.cuda.compile.ModuleImage;
import org.oshmem.spml.cuda.compile.Nvrtc;
import org.oshmem.spml.cuda.driver.Driver;
import org.oshmem.spml.cuda.driver.Introspection;
import org.oshmem.spml.cuda.driver.LaunchConfig;
import org.oshmem.spml.cuda.stream.StreamWords;

/** Checks what the Java side assumes against NVIDIA's compiler and header. No GPU is needed. */
public class CudaBindingTest {
    public static Nvrtc nvrtc() {
        Throwable missing = catchThrowable(() -> Nvrtc.load(""));
        Needs.tool(missing == null, "NVRTC: " + missing);
        return Nvrtc.load("");
    }

    /** The machine code, as text in which to look for names. */
    public static String compile(KernelSource source, int architecture) {
        return new String(nvrtc().compile(source, architecture), StandardCharsets.ISO_8859_1);
    }

    @Test
    void onlyWholeImagesReachTheDriver() {
        byte[] cubin = nvrtc().compile(new KernelSource("k.cu", "__global__ void k() {}", new TreeMap<>()), 90);
        ModuleImage.check(Arrays.copyOf(cubin, cubin.length + 1));
        for (int length : new int[] {4, 63, cubin.length / 2, cubin.length - 1}) {
            byte[] cut = Arrays.copyOf(Arrays.copyOf(cubin, length), length + 1);
            assertThatThrownBy(() -> ModuleImage.check(cut)).hasMessageContaining("cut short: it has " + length);
        }
        assertThatThrownBy(() -> ModuleImage.check("__global__ void k() {}\0".getBytes(UTF_8)))
                .hasMessageContaining("use compile");
    }

    @Test
    void transfersAreSwitchedOffOnlyInPtx() {
        String line = KernelSource.HEADERS.get("oshmem_base.cuh")
                .split("bool keeps_transfers", 2)[1]
                .split("\"", 3)[1];
        String ptx = ".version 9.0\r\n// caf\u00e9\r\n%1$s\r\n%1$s\r\n\0";
        assertThat(ModuleImage.withoutTransfers(ptx.formatted(line).getBytes(UTF_8)))
                .isEqualTo(ptx.formatted("mov.u32 %0, /* oshmem_keeps_transfers */ 0;")
                        .getBytes(UTF_8));

        String source = "__device__ char text[] = \"" + line + "\";";
        byte[] cubin = nvrtc().compile(new KernelSource("k.cu", source, new TreeMap<>()), 90);
        assertThat(new String(ModuleImage.withoutTransfers(cubin), StandardCharsets.ISO_8859_1))
                .contains(line);
    }

    @Test
    void aCompileErrorGivesTheLine() {
        Nvrtc nvrtc = nvrtc();
        assertThatThrownBy(() -> nvrtc.compile(new KernelSource("bad.cu", "\nint x = y;", new TreeMap<>()), 90))
                .hasMessageContaining("bad.cu(2)");
    }

    @Test
    void aWrongLibraryPathNamesTheSetting() {
        assertThatThrownBy(() -> Nvrtc.load("/nowhere/libnvrtc.so"))
                .hasMessage("spml_cuda_nvrtc: cannot load /nowhere/libnvrtc.so");
    }

    /** Each constant's value, and each function's name and the size and kind of its parameters. */
    @Test
    void theDriverBindingMatchesCudaH(@TempDir Path folder) throws Exception {
        Path include = Needs.cudaHeaders();
        StringBuilder source = new StringBuilder("""
                #include <cstddef>
                #include <cuda.h>
                #include <type_traits>
                template <class T> constexpr long code() {
                    if constexpr (std::is_pointer_v<T>) return 8; else return sizeof(T) == 64 ? 6 : sizeof(T);
                }
                template <class... A> constexpr long shape(CUresult (*)(A...)) { long s = 0; ((s = s * 10 + code<A>()), ...); return s; }
                """);
        for (Field field : Driver.class.getDeclaredFields()) {
            source.append(
                    "static_assert(%s == %d);\n".formatted(field.getName(), constant(Driver.class, field.getName())));
        }
        for (Method method : Stream.of(Driver.class, Introspection.class)
                .flatMap(type -> Stream.of(type.getDeclaredMethods()))
                .toList()) {
            if (Modifier.isNative(method.getModifiers())) {
                String shape = Stream.of(method.getParameterTypes())
                        .map(type -> type == int.class ? "4" : type == Driver.IpcHandle.class ? "6" : "8")
                        .collect(joining());
                source.append(
                        "#ifdef %1$s\n#error %1$s has a newer version\n#endif\nstatic_assert(shape(%1$s) == %2$sL);\n"
                                .formatted(method.getName(), shape));
            }
        }
        Map<String, Long> offsets = Map.of(
                "gridDimX",
                constant(LaunchConfig.class, "GRID_X"),
                "gridDimY",
                constant(LaunchConfig.class, "GRID_Y"),
                "gridDimZ",
                constant(LaunchConfig.class, "GRID_Z"),
                "blockDimX",
                constant(LaunchConfig.class, "BLOCK_X"),
                "blockDimY",
                constant(LaunchConfig.class, "BLOCK_Y"),
                "blockDimZ",
                constant(LaunchConfig.class, "BLOCK_Z"),
                "sharedMemBytes",
                constant(LaunchConfig.class, "SHARED_BYTES"),
                "hStream",
                constant(LaunchConfig.class, "STREAM"),
                "attrs",
                constant(LaunchConfig.class, "ATTRIBUTES"),
                "numAttrs",
                constant(LaunchConfig.class, "ATTRIBUTE_COUNT"));
        offsets.forEach((field, offset) ->
                source.append("static_assert(offsetof(CUlaunchConfig, %s) == %d);\n".formatted(field, offset)));
        source.append(
                "static_assert(sizeof(CUlaunchConfig) == %d && sizeof(CUlaunchAttribute) == %d && offsetof(CUlaunchAttribute, id) == 0 && offsetof(CUlaunchAttribute, value) == %d);\n"
                        .formatted(
                                constant(LaunchConfig.class, "BYTES"),
                                constant(LaunchConfig.class, "ATTRIBUTE_BYTES"),
                                constant(LaunchConfig.class, "ATTRIBUTE_VALUE")));
        for (String kind : List.of("waitValue", "writeValue")) {
            source.append(HostThreads.assertions(
                    "sizeof(CUstreamBatchMemOpParams)",
                    constant(StreamWords.class, "OPERATION_BYTES"),
                    "offsetof(CUstreamBatchMemOpParams, " + kind + ".address)",
                    constant(StreamWords.class, "WORD"),
                    "offsetof(CUstreamBatchMemOpParams, " + kind + ".value64)",
                    constant(StreamWords.class, "VALUE")));
        }
        Path file = Files.writeString(folder.resolve("binding.cpp"), source);
        Run.of(Needs.compiler(), "-std=c++17", "-fsyntax-only", "-I" + include, file.toString())
                .await()
                .assertQuietSuccess();
    }
}
