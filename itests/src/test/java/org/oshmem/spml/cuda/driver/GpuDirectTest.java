package org.oshmem.spml.cuda.driver;

import java.lang.reflect.Field;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.oshmem.itests.support.Needs;
import org.oshmem.itests.support.Run;

class GpuDirectTest {
    @Test
    void theBindingMatchesCudaH(@TempDir Path folder) throws Exception {
        StringBuilder source = new StringBuilder("""
                #include <cuda.h>
                #ifdef cuMemGetHandleForAddressRange
                #error it has a newer version
                #endif
                CUresult (*bound)(void*, unsigned long long, size_t, CUmemRangeHandleType, unsigned long long) = cuMemGetHandleForAddressRange;
                """);
        for (Field field : GpuDirect.Binding.class.getDeclaredFields()) {
            source.append("static_assert(%s == %s);\n".formatted(field.getName(), field.get(null)));
        }
        Path file = Files.writeString(folder.resolve("binding.cpp"), source);
        Run.of(Needs.compiler(), "-std=c++17", "-fsyntax-only", "-I" + Needs.cudaHeaders(), file.toString())
                .await()
                .assertQuietSuccess();
    }
}
