package org.oshmem.runtime.transport;

import static org.oshmem.runtime.transport.KernelFiles.field;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.oshmem.runtime.util.ByteSizes;

/**
 * How much more memory can be committed under one limit: the host's, or a cgroup's.
 *
 * @param cgroup the cgroup's folder; null for the host
 * @param limit the cgroup's limit
 */
record FreeMemory(long bytes, @Nullable Path cgroup, long limit) {
    /** The files of one version of the memory controller. */
    private record Controller(Path mount, List<String> limitFiles, String usageFile, String statPrefix) {}

    /**
     * Reads the limits that apply to this process from {@code proc} and {@code sys} under {@code root}. If the files do
     * not exist, no limit is known, and a shortage shows only when an allocation fails.
     */
    static List<FreeMemory> read(Path root) {
        List<FreeMemory> all = new ArrayList<>();
        Path mount = root.resolve("sys/fs/cgroup");
        for (String line : KernelFiles.lines(root.resolve("proc/self/cgroup"))) {
            String[] parts = line.split(":", 3);
            if (parts.length == 3 && parts[1].isEmpty()) {
                // Above memory.high the kernel stalls a process until it has reclaimed memory. Only swap can take a
                // heap's.
                boolean hasSwap = field(root.resolve("proc/meminfo"), "SwapTotal:") > 0;
                List<String> limits = hasSwap ? List.of("memory.max") : List.of("memory.max", "memory.high");
                add(all, new Controller(mount, limits, "memory.current", ""), parts[2]);
            } else if (parts.length == 3 && List.of(parts[1].split(",", -1)).contains("memory")) {
                add(
                        all,
                        new Controller(
                                mount.resolve("memory"),
                                List.of("memory.limit_in_bytes"),
                                "memory.usage_in_bytes",
                                "total_"),
                        parts[2]);
            }
        }
        long kibibytes = field(root.resolve("proc/meminfo"), "MemAvailable:");
        if (kibibytes >= 0) {
            all.add(new FreeMemory(kibibytes << 10, null, 0));
        }
        return all;
    }

    /** Adds the limits of a cgroup and its ancestors. The page cache counts as free: the kernel reclaims it first. */
    private static void add(List<FreeMemory> all, Controller controller, String cgroup) {
        for (Path folder = Path.of(controller.mount + cgroup).normalize();
                folder != null && folder.startsWith(controller.mount);
                folder = folder.getParent()) {
            long limit = Long.MAX_VALUE;
            for (String file : controller.limitFiles) {
                long value = field(folder.resolve(file), "");
                limit = value < 0 ? limit : Math.min(limit, value);
            }
            if (limit < Long.MAX_VALUE / 2) {
                Path stat = folder.resolve("memory.stat");
                long cache = Math.max(0, field(stat, controller.statPrefix + "inactive_file "))
                        + Math.max(0, field(stat, controller.statPrefix + "active_file "));
                long used = Math.max(0, field(folder.resolve(controller.usageFile), "") - cache);
                all.add(new FreeMemory(Math.max(0, limit - used), folder, limit));
            }
        }
    }

    /**
     * A word that is equal for the processes of one host that share this limit. A cgroup's path will not do, because
     * each container may see its own as the root.
     */
    String identity() {
        try {
            return cgroup == null ? "host" : String.valueOf(Files.getAttribute(cgroup, "unix:ino"));
        } catch (IOException _) {
            return "cgroup";
        }
    }

    @Override
    public String toString() {
        return (cgroup == null ? "the host" : "the cgroup's limit of " + ByteSizes.format(limit)) + " leaves "
                + ByteSizes.format(bytes);
    }
}
