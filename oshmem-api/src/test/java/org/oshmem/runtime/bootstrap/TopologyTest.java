package org.oshmem.runtime.bootstrap;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.oshmem.mca.Param;
import org.oshmem.mca.Settings;
import org.oshmem.runtime.util.CpuLists;

class TopologyTest {
    private static final Settings DEFAULTS = new Settings() {
        @Override
        public <T> T get(Param<T> param) {
            return param.defaultValue();
        }
    };

    @TempDir
    Path system;

    private void write(String file, String list) throws IOException {
        Files.createDirectories(system.resolve(file).getParent());
        Files.writeString(system.resolve(file), list + "\n");
    }

    private static String aligned(int cpu, int size) {
        return cpu / size * size + "-" + (cpu / size * size + size - 1);
    }

    private String on(String cpus, String rack) {
        return Topology.describe(system, CpuLists.parse(cpus), rack);
    }

    private static int[] all(Topology topology, Topology.Level level, int n) {
        return IntStream.range(0, n).map(pe -> topology.of(level, pe)).toArray();
    }

    @Test
    void pesShareWhatHoldsAllTheirCpus() throws IOException {
        write("node/has_cpu", "0-3");
        for (int cpu = 0; cpu < 16; cpu++) {
            write("cpu/cpu" + cpu + "/cache/index2/shared_cpu_list", "" + cpu);
            write("cpu/cpu" + cpu + "/cache/index3/shared_cpu_list", aligned(cpu, 2));
            write("node/node" + cpu / 4 + "/cpulist", aligned(cpu, 4));
            write("cpu/cpu" + cpu + "/topology/core_siblings_list", aligned(cpu, 8));
        }
        List<String> places = List.of(
                on("0", "row 1"),
                on("1", "ignored"),
                on("2-3", ""),
                on("4-7", ""),
                on("0-15", ""),
                on("8", ""),
                on("0", "row 2"),
                on("0", "row 1"));
        Topology topology = new Topology(places, pe -> pe < 6 ? 0 : pe, DEFAULTS);
        assertThat(all(topology, Topology.Level.CACHE, 8)).containsExactly(0, 0, 2, 3, 3, 5, 6, 7);
        assertThat(all(topology, Topology.Level.NUMA, 8)).containsExactly(0, 0, 0, 3, 4, 5, 6, 7);
        assertThat(all(topology, Topology.Level.SOCKET, 8)).containsExactly(0, 0, 0, 0, 4, 5, 6, 7);
        assertThat(all(topology, Topology.Level.RACK, 8)).containsExactly(0, 0, 0, 0, 0, 0, 6, 0);
    }

    @Test
    void aSystemThatSaysNothingIsOnePlace() {
        Topology topology = new Topology(List.of(on("0", ""), on("1", "")), _ -> 0, DEFAULTS);
        for (Topology.Level level : Topology.Level.values()) {
            assertThat(all(topology, level, 2)).containsExactly(0, 0);
        }
    }
}
