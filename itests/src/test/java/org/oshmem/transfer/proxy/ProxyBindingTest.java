package org.oshmem.transfer.proxy;

import static java.util.stream.Collectors.joining;
import static org.oshmem.spml.cuda.HostThreads.assertions;
import static org.oshmem.spml.cuda.HostThreads.constant;

import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.oshmem.itests.support.Needs;
import org.oshmem.itests.support.Run;

/** Checks the constants, layouts and functions of {@link Cuda} against NVIDIA's header. No GPU is needed. */
class ProxyBindingTest {
    @Test
    void theBindingMatchesCudaH(@TempDir Path folder) throws Exception {
        StringBuilder source = new StringBuilder("""
                #include <cuda.h>
                template <class... A> constexpr long sizes(CUresult (*)(A...)) { long s = 0; ((s = s * 10 + sizeof(A)), ...); return s; }
                """);
        for (Field field : Cuda.class.getDeclaredFields()) {
            if (field.getName().startsWith("CU")) {
                source.append(assertions(field.getName(), constant(Cuda.class, field.getName())));
            }
        }
        for (Class<?> binding : Cuda.class.getDeclaredClasses()) {
            for (Method method : binding.getDeclaredMethods()) {
                if (Modifier.isNative(method.getModifiers()) && method.getName().startsWith("cu")) {
                    String sizes = Stream.of(method.getParameterTypes())
                            .map(type -> type == int.class ? "4" : "8")
                            .collect(joining());
                    source.append(assertions("sizes(" + method.getName() + ")", Long.parseLong(sizes)));
                }
            }
        }
        source.append(assertions("sizeof(CUDA_MEMCPY2D)", Cuda.ROWS_BYTES))
                .append(assertions("offsetof(CUDA_MEMCPY2D, srcMemoryType)", Cuda.SOURCE_TYPE))
                .append(assertions("offsetof(CUDA_MEMCPY2D, srcHost)", Cuda.SOURCE_HOST))
                .append(assertions("offsetof(CUDA_MEMCPY2D, srcPitch)", Cuda.SOURCE_PITCH))
                .append(assertions("offsetof(CUDA_MEMCPY2D, dstMemoryType)", Cuda.DEST_TYPE))
                .append(assertions("offsetof(CUDA_MEMCPY2D, dstDevice)", Cuda.DEST_DEVICE))
                .append(assertions("offsetof(CUDA_MEMCPY2D, dstPitch)", Cuda.DEST_PITCH))
                .append(assertions("offsetof(CUDA_MEMCPY2D, WidthInBytes)", Cuda.WIDTH))
                .append(assertions("offsetof(CUDA_MEMCPY2D, Height)", Cuda.HEIGHT));
        Path file = Files.writeString(folder.resolve("binding.cpp"), source);
        Run.of(Needs.compiler(), "-std=c++17", "-fsyntax-only", "-I" + Needs.cudaHeaders(), file.toString())
                .await()
                .assertQuietSuccess();
    }
}
