package org.oshmem.spml.ucx.worker;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class DescriptorsTest {
    @Test
    void theSoftLimitAndTheOpenFilesAreRead(@TempDir Path process) throws Exception {
        assertThat(Descriptors.of(process)).isEqualTo(new Descriptors(0, Long.MAX_VALUE));
        Files.createDirectories(process.resolve("fd/0"));
        Files.writeString(
                process.resolve("limits"), "Max open files            256                  4096      files\n");
        assertThat(Descriptors.of(process)).isEqualTo(new Descriptors(1, 256));
    }

    @Test
    void fewDescriptorsMeanFewWorkersAndThenARefusal() {
        assertThat(new Descriptors(40, 500_000).affordableWorkers(5, 1000)).isEqualTo(5);
        assertThat(new Descriptors(40, 140).affordableWorkers(5, 2)).isEqualTo(3);
        assertThat(new Descriptors(40, 1024).affordableWorkers(5, 1000)).isEqualTo(1);
        assertThatThrownBy(new Descriptors(40, 64)::checkEnoughToStart)
                .hasMessageEndingWith("has 40 of at most 64 files open; raise ulimit -n");
        assertThat(new Descriptors(40, 1024).advice()).isEmpty();
        assertThat(new Descriptors(1020, 1024).advice()).endsWith("raise ulimit -n");
    }
}
