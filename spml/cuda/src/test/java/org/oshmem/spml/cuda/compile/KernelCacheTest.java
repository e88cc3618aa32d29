package org.oshmem.spml.cuda.compile;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.Map;
import java.util.TreeMap;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class KernelCacheTest {
    private static final KernelSource SOURCE = new KernelSource("a.cu", "text", new TreeMap<>(Map.of("h", "one")));

    @TempDir
    Path folder;

    private int compilations;

    private String get(String setting, KernelSource source, int architecture) {
        KernelCache cache =
                KernelCache.in(setting, (s, a) -> (s.headers() + " " + a + " " + ++compilations).getBytes(UTF_8));
        return new String(cache.get(source, architecture), UTF_8);
    }

    @Test
    void compilesAgainOnlyForAnotherHeaderOrGpu() {
        assertThat(get(folder.toString(), SOURCE, 90)).isEqualTo("{h=one} 90 1");
        assertThat(get(folder.toString(), SOURCE, 90)).isEqualTo("{h=one} 90 1");
        assertThat(get(folder.toString(), SOURCE, 80)).isEqualTo("{h=one} 80 2");
        assertThat(get(folder.toString(), new KernelSource("a.cu", "text", new TreeMap<>(Map.of("h", "two"))), 90))
                .isEqualTo("{h=two} 90 3");
    }

    @Test
    void aDamagedFileIsAMiss() throws IOException {
        get(folder.toString(), SOURCE, 90);
        Files.writeString(folder.toFile().listFiles()[0].toPath(), "x", StandardOpenOption.APPEND);
        assertThat(get(folder.toString(), SOURCE, 90)).endsWith(" 2");
        assertThat(get(folder.toString(), SOURCE, 90)).endsWith(" 2");
    }

    @Test
    void worksWithNoFolderOrOneThatCannotBeMade() throws IOException {
        assertThat(get("none", SOURCE, 90)).endsWith(" 1");
        assertThat(get(Files.createFile(folder.resolve("file")).resolve("below").toString(), SOURCE, 90))
                .endsWith(" 2");
    }
}
