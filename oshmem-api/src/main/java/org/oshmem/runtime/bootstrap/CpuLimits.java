package org.oshmem.runtime.bootstrap;

import java.nio.file.Path;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.oshmem.runtime.util.Cgroup;
import org.oshmem.runtime.util.CpuLists;
import org.oshmem.runtime.util.KernelFiles;

/**
 * How much of its host's CPUs a PE may use. A PE that a launcher has bound sees only its own core, so whether there are
 * enough shows only in the limits of all the host's PEs together.
 *
 * @param cpus the PE's affinity mask
 * @param quotas for each cgroup that limits its CPU time, by {@link Cgroup#identity}: how many CPUs that time is worth
 */
public record CpuLimits(BitSet cpus, Map<String, Integer> quotas) {
    public static CpuLimits ofThisThread() {
        return new CpuLimits(CpuLists.ofThisThread(), readQuotas(Path.of("/")));
    }

    /** The CPUs that this process may use, whether or not one of its threads has been bound to fewer. */
    public static int countForThisProcess() {
        int count = CpuLists.ofThisProcess().cardinality();
        for (int quota : readQuotas(Path.of("/")).values()) {
            count = Math.min(count, quota);
        }
        return count;
    }

    /** Rounds up, as the JVM does. */
    static Map<String, Integer> readQuotas(Path root) {
        Map<String, Integer> quotas = new HashMap<>();
        for (Cgroup cgroup : Cgroup.ofThisProcess(root, "cpu")) {
            long quota, period;
            if (cgroup.isVersion2()) {
                String[] words = String.join(
                                "", KernelFiles.lines(cgroup.folder().resolve("cpu.max")))
                        .split(" ", -1);
                boolean isLimited = words.length == 2 && !words[0].equals("max");
                quota = isLimited ? Long.parseLong(words[0]) : -1;
                period = isLimited ? Long.parseLong(words[1]) : -1;
            } else {
                quota = KernelFiles.field(cgroup.folder().resolve("cpu.cfs_quota_us"), "");
                period = quota < 0 ? -1 : KernelFiles.field(cgroup.folder().resolve("cpu.cfs_period_us"), "");
            }
            if (quota > 0 && period > 0) {
                quotas.put(cgroup.identity(), Math.clamp(Math.ceilDiv(quota, period), 1, Integer.MAX_VALUE));
            }
        }
        return quotas;
    }

    /** One line, such as {@code 0-3 4711=2}. */
    public String encode() {
        StringBuilder line = new StringBuilder(CpuLists.format(cpus));
        for (Map.Entry<String, Integer> quota : quotas.entrySet()) {
            line.append(' ').append(quota.getKey()).append('=').append(quota.getValue());
        }
        return line.toString();
    }

    private static CpuLimits decode(String line) {
        String[] words = line.split(" ", -1);
        Map<String, Integer> quotas = new HashMap<>();
        for (int i = 1; i < words.length; i++) {
            String[] parts = words[i].split("=", 2);
            quotas.put(parts[0], Integer.valueOf(parts[1]));
        }
        return new CpuLimits(CpuLists.parse(words[0]), quotas);
    }

    /**
     * Whether some PEs of a host must take turns: if they outnumber the CPUs of all masks together, or of a mask or a
     * quota that they share.
     *
     * @param encoded the limits of each PE on the host
     */
    static boolean areTooTight(List<String> encoded) {
        // Thousands of PEs may have the same limits, so each line is decoded once.
        Map<String, Integer> pesWithLine = new HashMap<>();
        for (String line : encoded) {
            add(pesWithLine, line, 1);
        }
        BitSet union = new BitSet();
        Map<BitSet, Integer> pesWithMask = new HashMap<>();
        Map<String, Integer> pesInCgroup = new HashMap<>();
        for (Map.Entry<String, Integer> pes : pesWithLine.entrySet()) {
            CpuLimits limits = decode(pes.getKey());
            union.or(limits.cpus);
            if (add(pesWithMask, limits.cpus, pes.getValue()) > limits.cpus.cardinality()) {
                return true;
            }
            for (Map.Entry<String, Integer> quota : limits.quotas.entrySet()) {
                if (add(pesInCgroup, quota.getKey(), pes.getValue()) > quota.getValue()) {
                    return true;
                }
            }
        }
        return encoded.size() > union.cardinality();
    }

    private static <K> int add(Map<K, Integer> counts, K key, int more) {
        int count = counts.getOrDefault(key, 0) + more;
        counts.put(key, count);
        return count;
    }
}
