package org.oshmem.transfer.ibgda;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collections;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Finds the NIC that is nearest to a GPU. In sysfs, a PCI device's path has a folder for each bridge above it, so two
 * devices behind one switch share more of their paths than two that meet only in the CPU.
 */
final class PciTree {
    private PciTree() {}

    /**
     * @param gpu the GPU's PCI address, or null if it is not known
     * @param turn decides between ports that are equally near, so that a host's PEs spread over them
     */
    static Port nearest(List<Port> ports, @Nullable String gpu, int turn) {
        List<Integer> scores = ports.stream()
                .map(port -> gpu == null ? 0 : closeness(port, gpu))
                .toList();
        int best = Collections.max(scores);
        int[] nearest = IntStream.range(0, ports.size())
                .filter(i -> scores.get(i) == best)
                .toArray();
        return ports.get(nearest[turn % nearest.length]);
    }

    /** A shared bridge counts for more than a shared NUMA node. A device that sysfs does not show is farthest. */
    private static int closeness(Port port, String gpuAddress) {
        try {
            Path nic = port.folder().resolve("device").toRealPath();
            Path sysfs = port.folder().resolve("../../..").normalize();
            Path gpu = sysfs.resolve("bus/pci/devices").resolve(gpuAddress).toRealPath();
            int shared = 0;
            while (shared < Math.min(nic.getNameCount(), gpu.getNameCount())
                    && nic.getName(shared).equals(gpu.getName(shared))) {
                shared++;
            }
            return 2 * shared + (numaNode(nic).equals(numaNode(gpu)) ? 1 : 0);
        } catch (IOException _) {
            return 0;
        }
    }

    /** A kernel without NUMA has no such file. */
    private static String numaNode(Path device) throws IOException {
        Path file = device.resolve("numa_node");
        return Files.exists(file) ? Files.readString(file) : "";
    }
}
