package org.oshmem.spml.ucx;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ProbesTest {
    @TempDir
    Path root;

    @Test
    void eachMissingPartOfVerbsHasItsRemedy() throws IOException {
        assertThatThrownBy(() -> Probes.verbs(root))
                .hasMessageContaining("no InfiniBand or RoCE device")
                .hasMessageContaining("modprobe mlx5_ib");
        Files.createDirectories(root.resolve("sys/class/infiniband/mlx5_0"));
        assertThatThrownBy(() -> Probes.verbs(root))
                .hasMessageContaining("mlx5_0 cannot be opened")
                .hasMessageContaining("--device /dev/infiniband");
    }

    @Test
    void aLimitOnLockedMemoryIsPointedOut() throws IOException {
        Path limits = root.resolve("limits");
        assertThat(Probes.lockedMemoryAdvice(Files.writeString(limits, "Max locked memory   65536   65536  bytes\n")))
                .contains("only 64 KiB", "ulimit -l");
        assertThat(Probes.lockedMemoryAdvice(
                        Files.writeString(limits, "Max locked memory   unlimited   unlimited  bytes\n")))
                .isEmpty();
    }
}
