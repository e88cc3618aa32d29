package org.oshmem.tools.launch;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.oshmem.runtime.util.CpuLists;

/**
 * On a host with two NUMA nodes of two cores, each with two hardware threads, and a third node that has only memory.
 */
class PlacementTest {
    @TempDir
    Path system;

    private void write(String file, String text) throws IOException {
        Files.createDirectories(system.resolve(file).getParent());
        Files.writeString(system.resolve(file), text + "\n");
    }

    @BeforeEach
    void describeHost() throws IOException {
        write("node/online", "0-2");
        write("node/node0/cpulist", "0-1,4-5");
        write("node/node1/cpulist", "2-3,6-7");
        write("node/node2/cpulist", "");
        for (int cpu = 0; cpu < 8; cpu++) {
            write("cpu/cpu" + cpu + "/topology/thread_siblings_list", cpu % 4 + "," + (cpu % 4 + 4));
        }
        write("claims", "");
    }

    private CoreClaims claims() {
        return new CoreClaims(system.resolve("claims"));
    }

    private String place(String allowed, CoreClaims claims, Binding binding, int nPes) {
        return Placement.choose(Topology.read(system, CpuLists.parse(allowed)), claims, binding, nPes).stream()
                .map(core -> CpuLists.format(binding == Binding.CORE ? core.cpus() : core.node()))
                .collect(joining(" "));
    }

    private String placeAlone(String allowed, Binding binding, int nPes) throws IOException {
        try (CoreClaims claims = claims()) {
            return place(allowed, claims, binding, nPes);
        }
    }

    @Test
    void pesShareACoreOnlyWhenEveryCoreIsTaken() throws IOException {
        assertThat(placeAlone("0-7", Binding.CORE, 2)).isEqualTo("0,4 1,5");
        assertThat(placeAlone("0-7", Binding.CORE, 4)).isEqualTo("0,4 1,5 2,6 3,7");
        assertThat(placeAlone("0-7", Binding.CORE, 6)).isEqualTo("0,4 0,4 1,5 2,6 2,6 3,7");
    }

    @Test
    void nodesGetEqualBlocksOfPes() throws IOException {
        assertThat(placeAlone("0-7", Binding.NUMA, 2)).isEqualTo("0-1,4-5 2-3,6-7");
        assertThat(placeAlone("0-7", Binding.NUMA, 4)).isEqualTo("0-1,4-5 0-1,4-5 2-3,6-7 2-3,6-7");
    }

    @Test
    void theJobStaysInsideTheLaunchersOwnMask() throws IOException {
        assertThat(placeAlone("3,5-7", Binding.CORE, 3)).isEqualTo("5 3,7 6");
        assertThat(placeAlone("3,5-7", Binding.NUMA, 3)).isEqualTo("5 3,6-7 3,6-7");
    }

    @Test
    void aSecondJobTakesOtherCoresUntilTheFirstHasEnded() throws IOException {
        try (CoreClaims second = claims();
                CoreClaims third = claims()) {
            try (CoreClaims first = claims()) {
                assertThat(place("0-7", first, Binding.CORE, 2)).isEqualTo("0,4 1,5");
                assertThat(place("4-7", second, Binding.CORE, 1)).isEqualTo("6");
                assertThat(place("0-7", third, Binding.CORE, 2)).isEqualTo("0,4 3,7");
            }
            assertThat(placeAlone("0-7", Binding.CORE, 2)).isEqualTo("0,4 1,5");
        }
    }

    @Test
    void aSystemThatTellsNothingHasOneNodeAndNoOtherJobs() throws IOException {
        system = system.resolve("missing");
        assertThat(placeAlone("2-4", Binding.CORE, 4)).isEqualTo("2 2 3 4");
        assertThat(placeAlone("2-4", Binding.NUMA, 1)).isEqualTo("2-4");
    }
}
