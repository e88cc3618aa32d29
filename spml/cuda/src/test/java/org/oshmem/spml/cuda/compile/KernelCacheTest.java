package org.oshmem.spml.cuda.compile;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.Phaser;
import java.util.function.Function;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.oshmem.ShmemException;

class KernelCacheTest {
    private static final KernelSource SOURCE = new KernelSource("a.cu", "text", new TreeMap<>(Map.of("h", "one")));

    @TempDir
    Path folder;

    private int compilations;

    private record Compiler(String identity, Function<KernelSource, String> work) implements KernelCache.Compiler {
        @Override
        public byte[] compile(KernelSource source) {
            return work.apply(source).getBytes(UTF_8);
        }
    }

    private String get(String setting, KernelSource source, int architecture) {
        Compiler compiler =
                new Compiler("" + architecture, s -> s.headers() + " " + architecture + " " + ++compilations);
        return new String(KernelCache.in(setting, compiler).get(source), UTF_8);
    }

    @Test
    @Timeout(20)
    void startedSourcesCompileSideBySideAndOnlyOnce() {
        KernelSource other = new KernelSource("b.cu", "text", new TreeMap<>());
        Phaser both = new Phaser(2);
        Compiler compiler = new Compiler("", source -> source.name() + both.arriveAndAwaitAdvance());
        KernelCache cache = KernelCache.in("none", compiler);
        cache.start(List.of(SOURCE, other));
        assertThat(cache.get(other)).asString(UTF_8).isEqualTo("b.cu1");
        assertThat(cache.get(SOURCE)).asString(UTF_8).isEqualTo("a.cu1");
    }

    @Test
    @Timeout(20)
    void anErrorReachesTheCallerAndLeavesNoFile() {
        KernelCache cache = KernelCache.in(folder.toString(), new Compiler("", _ -> {
            throw new ShmemException("a.cu(1): error");
        }));
        cache.start(List.of(SOURCE));
        assertThatThrownBy(() -> cache.get(SOURCE))
                .isInstanceOf(ShmemException.class)
                .hasMessage("a.cu(1): error");
        cache.close();
        assertThat(folder).isEmptyDirectory();
    }

    @Test
    void compilesAgainOnlyForAnotherHeaderOrCompiler() {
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
