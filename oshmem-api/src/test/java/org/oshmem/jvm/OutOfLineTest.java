package org.oshmem.jvm;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.InputStream;
import java.lang.classfile.Attributes;
import java.lang.classfile.ClassFile;
import java.util.HashMap;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.oshmem.spi.Words;

class OutOfLineTest {
    @Test
    void theBuildMakesOnlyMarkedMethodsTooLongToInline() throws IOException {
        int limit = 325; // HotSpot's FreqInlineSize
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
