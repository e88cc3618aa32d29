package org.oshmem.scoll.device;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.oshmem.itests.Needs;
import org.oshmem.itests.Run;
import org.oshmem.spml.cuda.CudaBindingTest;

/** Compiles the kernels for the GPU, and runs their algorithms on host threads. No GPU is needed. */
class AlltoallKernelTest {
    @ParameterizedTest
    @ValueSource(ints = {75, 90})
    void theKernelsCompile(int architecture) {
        assertThat(new String(
                        CudaBindingTest.compile(AlltoallKernel.source(), architecture), StandardCharsets.ISO_8859_1))
                .contains("alltoall_mailbox", "alltoall_direct");
    }

    @Test
    void theAlgorithmsMatchTheModelOnHostThreads(@TempDir Path folder) throws Exception {
        for (Map.Entry<String, String> header :
                AlltoallKernel.source().headers().entrySet()) {
            Files.writeString(folder.resolve(header.getKey()), header.getValue());
        }
        StringBuilder layout = new StringBuilder();
        for (String field : List.of(
                "me",
                "pes",
                "abort_flag",
                "capacity",
                "tiles",
                "part",
                "signature",
                "width",
                "count",
                "dest",
                "dest_stride",
                "source_stride",
                "source",
                "scratch")) {
            layout.append("static_assert(offsetof(Alltoall, %s) == %d);\n"
                    .formatted(
                            field,
                            8
                                    * AlltoallKernel.class
                                            .getDeclaredField(field.toUpperCase(Locale.ROOT))
                                            .getInt(null)));
        }
        layout.append("static_assert(sizeof(Alltoall) == %d && DIRECT_WORDS == %d);\n"
                .formatted(8 * AlltoallKernel.FIELDS, DirectAlltoall.SCRATCH_WORDS));
        Files.writeString(folder.resolve("java_layout.h"), layout);
        String program = folder.resolve("test").toString();
        Run.of(
                        Needs.compiler(),
                        "-std=c++20",
                        "-O1",
                        "-pthread",
                        "-fno-strict-aliasing",
                        "-fsanitize=alignment",
                        "-fno-sanitize-recover",
                        "-I" + folder,
                        Run.CHECKOUT
                                .resolve("itests/src/test/cpp/alltoall_on_host.cpp")
                                .toString(),
                        "-o",
                        program)
                .await()
                .assertQuietSuccess();
        assertThat(Run.of(program).await().assertQuietSuccess().out())
                .isEqualTo("matched the model in 360 calls; a mismatch waited for the abort\n");
    }
}
