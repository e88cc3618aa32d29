package org.oshmem.runtime.bootstrap;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicReferenceArray;
import java.util.function.IntUnaryOperator;
import org.oshmem.mca.Settings;
import org.oshmem.runtime.mca.BaseParams;
import org.oshmem.runtime.util.CpuLists;

/** Which PEs of a job share a cache, a NUMA node, a socket or a rack. Each is numbered after the first PE in it. */
public final class Topology {
    /** What PEs can share. */
    public enum Level {
        CACHE(0),
        NUMA(1),
        SOCKET(2),
        RACK(3);

        /** In a line of {@link #describe}. */
        private final int field;

        Level(int field) {
            this.field = field;
        }
    }

    /** For a PE whose CPUs do not lie within one, or where the system does not say. */
    private static final int SEVERAL = -1;

    private static final int LAST_CACHE_INDEX = 4;

    private final List<String> descriptions;
    private final IntUnaryOperator hostOf;
    private final int pretendedNodes;
    private final int pretendedRacks;

    /** By level, made when first asked for. */
    private final AtomicReferenceArray<int[]> numbers = new AtomicReferenceArray<>(Level.values().length);

    /** {@code descriptions} has what {@link #describe} gave on each PE. */
    public Topology(List<String> descriptions, IntUnaryOperator hostOf, Settings base) {
        this.descriptions = descriptions;
        this.hostOf = hostOf;
        this.pretendedNodes = base.get(BaseParams.PRETEND_NUMA_NODES);
        this.pretendedRacks = base.get(BaseParams.PRETEND_RACKS);
    }

    /** One line that says where a PE runs, given its CPUs and Linux's {@code /sys/devices/system}. */
    public static String describe(Path system, BitSet cpus, String rack) {
        Path cpu = system.resolve("cpu/cpu" + cpus.nextSetBit(0));
        int index = LAST_CACHE_INDEX;
        while (index > 0 && !Files.exists(cpu.resolve("cache/index" + index))) {
            index--;
        }
        int node = SEVERAL;
        BitSet nodes = CpuLists.read(system.resolve("node/has_cpu"));
        for (int each = nodes.nextSetBit(0); each >= 0 && node == SEVERAL; each = nodes.nextSetBit(each + 1)) {
            node = firstOf(system.resolve("node/node" + each + "/cpulist"), cpus);
        }
        return firstOf(cpu.resolve("cache/index" + index + "/shared_cpu_list"), cpus) + " " + node + " "
                + firstOf(cpu.resolve("topology/core_siblings_list"), cpus) + " " + rack.replace('\n', ' ');
    }

    /** The first CPU of a list, if that holds all of these. */
    private static int firstOf(Path list, BitSet cpus) {
        BitSet listed = CpuLists.read(list);
        BitSet outside = (BitSet) cpus.clone();
        outside.andNot(listed);
        return outside.isEmpty() ? listed.nextSetBit(0) : SEVERAL;
    }

    public int of(Level level, int worldPe) {
        int[] known = numbers.get(level.field);
        if (known == null) {
            known = level == Level.RACK ? numberRacks() : numberWithinHosts(level);
            numbers.set(level.field, known);
        }
        return known[worldPe];
    }

    private String field(Level level, int pe) {
        return descriptions.get(pe).split(" ", Level.values().length)[level.field];
    }

    private int[] numberWithinHosts(Level level) {
        Map<Integer, Integer> membersByHost = new HashMap<>();
        Map<Long, Integer> firstPes = new HashMap<>();
        int[] all = new int[descriptions.size()];
        int place = 0;
        for (int pe = 0; pe < all.length; pe++) {
            int host = hostOf.applyAsInt(pe);
            if (pretendedNodes > 0) {
                int earlier = membersByHost.getOrDefault(host, 0);
                membersByHost.put(host, earlier + 1);
                place = earlier % pretendedNodes;
            } else if (pe == 0 || !descriptions.get(pe).equals(descriptions.get(pe - 1))) {
                place = Integer.parseInt(field(level, pe));
            }
            Integer first = firstPes.putIfAbsent((long) host << Integer.SIZE | Integer.toUnsignedLong(place), pe);
            all[pe] = first == null ? pe : first;
        }
        return all;
    }

    /** A host is in the rack that its first PE names. */
    private int[] numberRacks() {
        Map<Integer, Integer> racksByHost = new HashMap<>();
        Map<String, Integer> firstPes = new HashMap<>();
        int[] all = new int[descriptions.size()];
        for (int pe = 0; pe < all.length; pe++) {
            Integer rack = racksByHost.get(hostOf.applyAsInt(pe));
            if (rack == null) {
                String name = pretendedRacks > 0 ? "" + racksByHost.size() % pretendedRacks : field(Level.RACK, pe);
                Integer first = firstPes.putIfAbsent(name, pe);
                rack = first == null ? pe : first;
                racksByHost.put(hostOf.applyAsInt(pe), rack);
            }
            all[pe] = rack;
        }
        return all;
    }
}
