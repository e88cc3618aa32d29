package org.oshmem.runtime.transport;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class FreeMemoryTest {
    private static final long MIB = 1 << 20;

    @TempDir
    Path root;

    private void write(String file, String text) throws IOException {
        Files.createDirectories(root.resolve(file).getParent());
        Files.writeString(root.resolve(file), text);
    }

    @Test
    void knowsNoLimitWithoutProc() {
        assertThat(FreeMemory.read(root).shortage(1L << 40, 4)).isNull();
    }

    @Test
    void sumsTheHostsPes() throws IOException {
        write("proc/meminfo", "MemTotal: 9999999 kB\nMemAvailable:    1048576 kB\n");
        assertThat(FreeMemory.read(root).shortage(300 * MIB, 3)).isNull();
        assertThat(FreeMemory.read(root).shortage(300 * MIB, 4)).isEqualTo("the host leaves 1 GiB for the 4 PEs here");
    }

    @Test
    void obeysTheTightestAncestorInCgroupV2() throws IOException {
        write("proc/self/cgroup", "0::/pod/box\n");
        write("sys/fs/cgroup/pod/box/memory.max", "max\n");
        write("sys/fs/cgroup/pod/memory.max", 512 * MIB + "\n");
        write("sys/fs/cgroup/pod/memory.current", 400 * MIB + "\n");
        write(
                "sys/fs/cgroup/pod/memory.stat",
                "shmem 5\ninactive_file " + 60 * MIB + "\nactive_file " + 40 * MIB + "\n");
        assertThat(FreeMemory.read(root)).isEqualTo(new FreeMemory(212 * MIB, "the cgroup's limit of 512 MiB"));
    }

    @Test
    void obeysCgroupV1WhenAContainerSeesOnlyItsOwn() throws IOException {
        write("proc/self/cgroup", "5:cpu:/x\n4:memory:/docker/abc\n");
        write("sys/fs/cgroup/memory/memory.limit_in_bytes", 256 * MIB + "\n");
        write("sys/fs/cgroup/memory/memory.usage_in_bytes", 56 * MIB + "\n");
        assertThat(FreeMemory.read(root).bytes()).isEqualTo(200 * MIB);
    }
}
