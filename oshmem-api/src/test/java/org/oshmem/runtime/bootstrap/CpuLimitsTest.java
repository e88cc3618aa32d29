package org.oshmem.runtime.bootstrap;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.oshmem.runtime.util.CpuLists;

class CpuLimitsTest {
    @TempDir
    Path root;

    private void write(String file, String text) throws IOException {
        Files.createDirectories(root.resolve(file).getParent());
        Files.writeString(root.resolve(file), text + "\n");
    }

    @ParameterizedTest(name = "{0}")
    @CsvSource(delimiter = '|', textBlock = """
            a core each                    | 0;1;2                         | false
            unbound                        | 0-2;0-2;0-2                   | false
            unbound, and too many          | 0-1;0-1;0-1                   | true
            two on a core's two threads    | 0,4;0,4;1,5;1,5               | false
            two on one CPU, and others idle| 0;0;1-7                       | true
            masks that overlap             | 0;1;0-1                       | true
            a quota that they share        | 0 job=2;1 job=2;2 job=2       | true
            a quota each                   | 0-7 a=1 job=2;0-7 b=1 job=2   | false
            """)
    void aHostIsCrowdedIfAnyLimitHasMorePesThanCpus(String name, String pes, boolean isCrowded) {
        assertThat(CpuLimits.areTooTight(List.of(pes.split(";", -1)))).isEqualTo(isCrowded);
    }

    @Test
    void encodesTheMaskAsLinuxListsIt() {
        assertThat(new CpuLimits(CpuLists.parse("0,1,2,8,70-71\n"), Map.of("job", 2)).encode())
                .isEqualTo("0-2,8,70-71 job=2");
    }

    @Test
    void readsTheQuotasOfACgroupAndItsAncestors() throws IOException {
        write("proc/self/cgroup", "0::/job/step/task");
        write("sys/fs/cgroup/job/cpu.max", "800000 100000");
        write("sys/fs/cgroup/job/step/cpu.max", "max 100000");
        write("sys/fs/cgroup/job/step/task/cpu.max", "150000 100000");
        assertThat(CpuLimits.readQuotas(root).values()).containsExactlyInAnyOrder(8, 2);
    }

    @Test
    void readsVersionOneInAContainerThatSeesItsCgroupAsTheRoot() throws IOException {
        write("proc/self/cgroup", "5:cpuset:/other\n4:cpu,cpuacct:/docker/abc");
        write("sys/fs/cgroup/cpu/cpu.cfs_period_us", "100000");
        write("sys/fs/cgroup/cpu/cpu.cfs_quota_us", "300000");
        assertThat(CpuLimits.readQuotas(root).values()).containsExactly(3);
        write("sys/fs/cgroup/cpu/cpu.cfs_quota_us", "-1");
        assertThat(CpuLimits.readQuotas(root)).isEmpty();
    }
}
