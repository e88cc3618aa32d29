package org.oshmem.itests.network;

import java.lang.reflect.Field;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.oshmem.itests.support.Concurrent;
import org.oshmem.itests.support.Needs;
import org.oshmem.itests.support.Run;

/** Checks what the bindings assume against the headers of an old and a current UCX and PMIx. */
@Concurrent
class NetworkHeadersTest {
    /** A field named {@code type$a$b} is the offset of {@code a.b} in that type. */
    private static void assertMatches(String constants, String header, String more, Path prefix, Path folder)
            throws Exception {
        StringBuilder source =
                new StringBuilder("#include <cstddef>\n#include <string_view>\n#include <" + header + ">\n" + more);
        for (Field field : Class.forName(constants).getDeclaredFields()) {
            field.setAccessible(true);
            String[] path = field.getName().split("\\$", 2);
            if (path.length == 2) {
                source.append("static_assert(offsetof(%1$s, %2$s) == %3$s && sizeof(%1$s) <= STRUCT_BYTES);\n"
                        .formatted(path[0], path[1].replace('$', '.'), field.get(null)));
            } else if (field.getType() == String.class) {
                source.append("static_assert(std::string_view(%s) == \"%s\");\n".formatted(path[0], field.get(null)));
            } else if (path[0].equals("STRUCT_BYTES")) {
                source.insert(0, "constexpr unsigned STRUCT_BYTES = " + field.get(null) + ";\n");
            } else {
                source.append("static_assert((int)(%s) == %s);\n".formatted(path[0], field.get(null)));
            }
        }
        Path file = Files.writeString(folder.resolve("check.cpp"), source);
        String debian =
                "/usr/lib/" + System.getProperty("os.arch").replace("amd64", "x86_64") + "-linux-gnu/pmix2/include";
        Run.of(
                        Needs.compiler(),
                        "-std=c++17",
                        "-fsyntax-only",
                        "-w",
                        "-I" + prefix.resolve("include"),
                        "-idirafter",
                        debian,
                        file.toString())
                .await()
                .assertQuietSuccess();
    }

    @ParameterizedTest
    @ValueSource(strings = {"system", "conda"})
    void ucx(String which, @TempDir Path folder) throws Exception {
        String more = """
                static_assert(sizeof(ucs_status_t) == 1 && UCP_DATATYPE_CONTIG == 0 && sizeof(ucp_request_param_t::op_attr_mask) == 4);
                static_assert(offsetof(ucp_am_handler_param_t, id) == 8 && sizeof(ucp_ep_params_t::err_mode) == 4);
                """;
        assertMatches("org.oshmem.spml.ucx.binding.UcpH", "ucp/api/ucp.h", more, Needs.clusterPrefix(which), folder);
    }

    @Test
    void verbs(@TempDir Path folder) throws Exception {
        Needs.verbs();
        assertMatches("org.oshmem.transfer.ibgda.VerbsH", "infiniband/mlx5dv.h", "", Path.of("/usr"), folder);
    }

    @ParameterizedTest
    @ValueSource(strings = {"system", "conda"})
    void pmix(String which, @TempDir Path folder) throws Exception {
        String more =
                "static_assert(sizeof(pmix_data_type_t) == 2 && offsetof(pmix_value_t, data.bo.bytes) == offsetof(pmix_value_t, data));\n";
        assertMatches("org.oshmem.pmix.PmixH", "pmix.h", more, Needs.clusterPrefix(which), folder);
    }
}
