package org.oshmem.runtime.util;

import static org.assertj.core.api.Assertions.assertThat;

import com.sun.management.HotSpotDiagnosticMXBean;
import java.io.IOException;
import java.io.InputStream;
import java.lang.classfile.Attributes;
import java.lang.classfile.ClassFile;
import java.lang.management.ManagementFactory;
import java.util.HashMap;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.oshmem.spi.Words;

class OutOfLineTest {
    @Test
    void theBuildMakesOnlyMarkedMethodsTooLongForThisJvmToInline() throws IOException {
        int limit = Integer.parseInt(ManagementFactory.getPlatformMXBean(HotSpotDiagnosticMXBean.class)
                .getVMOption("FreqInlineSize")
                .getValue());
        Map<String, Integer> lengths = new HashMap<>();
        try (InputStream in = Words.class.getResourceAsStream("Words.class")) {
            ClassFile.of()
                    .parse(in.readAllBytes())
                    .methods()
                    .forEach(method -> lengths.put(
                            method.methodName().stringValue(),
                            method.findAttribute(Attributes.code())
                                    .orElseThrow()
                                    .codeLength()));
        }
        assertThat(lengths.get("getAcquire")).isGreaterThan(limit);
        assertThat(lengths.get("get")).isLessThan(limit);
    }
}
