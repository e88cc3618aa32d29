package org.oshmem.tools.launch;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import org.oshmem.runtime.util.CpuLists;

/** The cores that a job may use, by NUMA node. No node is empty. */
record Topology(List<List<Core>> nodes) {
    /**
     * A core, as far as the job may use it.
     *
     * @param id its lowest CPU, which names it to other jobs too
     * @param cpus its hardware threads
     * @param node the CPUs of its NUMA node
     */
    record Core(int id, BitSet cpus, BitSet node) {}

    /**
     * Reads {@code system}, which is {@code /sys/devices/system}. Where that does not say more, each CPU is a core, and
     * all are in one node.
     */
    static Topology read(Path system, BitSet allowed) {
        List<List<Core>> nodes = new ArrayList<>();
        BitSet rest = (BitSet) allowed.clone();
        for (int number : CpuLists.read(system.resolve("node/online")).stream().toArray()) {
            BitSet node = CpuLists.read(system.resolve("node/node" + number + "/cpulist"));
            node.and(rest);
            rest.andNot(node);
            nodes.add(coresOf(system, node));
        }
        nodes.add(coresOf(system, rest));
        nodes.removeIf(List::isEmpty);
        return new Topology(nodes);
    }

    private static List<Core> coresOf(Path system, BitSet node) {
        List<Core> cores = new ArrayList<>();
        BitSet rest = (BitSet) node.clone();
        for (int cpu = rest.nextSetBit(0); cpu >= 0; cpu = rest.nextSetBit(cpu)) {
            BitSet siblings = CpuLists.read(system.resolve("cpu/cpu" + cpu + "/topology/thread_siblings_list"));
            siblings.set(cpu);
            int id = siblings.nextSetBit(0);
            siblings.and(rest);
            rest.andNot(siblings);
            cores.add(new Core(id, siblings, node));
        }
        return cores;
    }

    /** All cores of the first node, then all of the second, and so on. */
    List<Core> packed() {
        return nodes.stream().flatMap(List::stream).toList();
    }

    /** The first core of each node, then the second of each, and so on. */
    List<Core> spread() {
        List<Core> cores = new ArrayList<>();
        for (int i = 0, count = packed().size(); cores.size() < count; i++) {
            for (List<Core> node : nodes) {
                if (i < node.size()) {
                    cores.add(node.get(i));
                }
            }
        }
        return cores;
    }
}
