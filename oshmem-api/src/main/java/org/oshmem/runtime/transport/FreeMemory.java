package org.oshmem.runtime.transport;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Path;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.oshmem.runtime.util.ByteSizes;

/**
 * How much more memory this process can commit: the least that the host and its cgroups allow.
 *
 * @param limiter what sets the figure, for a message
 */
record FreeMemory(long bytes, String limiter) {
    /** Memory that is kept back, because the JVMs themselves still grow. */
    private static final long RESERVE = 32L << 20;

    static FreeMemory ofThisHost() {
        return read(Path.of("/"));
    }

    /**
     * Reads the limits from {@code proc} and {@code sys} under {@code root}. If the files do not exist, no limit is
     * known, and a shortage shows only when an allocation fails.
     */
    static FreeMemory read(Path root) {
        long kibibytes = field(root.resolve("proc/meminfo"), "MemAvailable:");
        FreeMemory least = new FreeMemory(kibibytes < 0 ? Long.MAX_VALUE : kibibytes << 10, "the host");
        Path mount = root.resolve("sys/fs/cgroup");
        for (String line : lines(root.resolve("proc/self/cgroup"))) {
            String[] parts = line.split(":", 3);
            if (parts.length == 3 && parts[1].isEmpty()) {
                least = least.within(mount, parts[2], "memory.max", "memory.current", "");
            } else if (parts.length == 3 && List.of(parts[1].split(",", -1)).contains("memory")) {
                least = least.within(
                        mount.resolve("memory"), parts[2], "memory.limit_in_bytes", "memory.usage_in_bytes", "total_");
            }
        }
        return least;
    }

    /** Applies the limits of a cgroup and its ancestors. The page cache counts as free: the kernel reclaims it first. */
    private FreeMemory within(Path mount, String cgroup, String limitFile, String usageFile, String statPrefix) {
        FreeMemory least = this;
        for (Path folder = Path.of(mount + cgroup).normalize();
                folder != null && folder.startsWith(mount);
                folder = folder.getParent()) {
            long limit = field(folder.resolve(limitFile), "");
            if (limit >= 0 && limit < Long.MAX_VALUE / 2) {
                Path stat = folder.resolve("memory.stat");
                long cache = Math.max(0, field(stat, statPrefix + "inactive_file "))
                        + Math.max(0, field(stat, statPrefix + "active_file "));
                long left = Math.max(0, limit - Math.max(0, field(folder.resolve(usageFile), "") - cache));
                if (left < least.bytes) {
                    least = new FreeMemory(left, "the cgroup's limit of " + ByteSizes.format(limit));
                }
            }
        }
        return least;
    }

    /** Why {@code pes} PEs cannot each commit {@code each} bytes more; null if they can. */
    @Nullable
    String shortage(long each, int pes) {
        if (each <= (bytes - RESERVE) / pes) {
            return null;
        }
        return limiter + " leaves " + ByteSizes.format(bytes) + " for the " + pes + (pes == 1 ? " PE" : " PEs")
                + " here";
    }

    /** The number after {@code key} at the start of a line; -1 if there is none, as for "max". */
    private static long field(Path file, String key) {
        for (String line : lines(file)) {
            if (line.startsWith(key)) {
                try {
                    return Long.parseLong(
                            line.substring(key.length()).replace("kB", "").strip());
                } catch (NumberFormatException e) {
                    return -1;
                }
            }
        }
        return -1;
    }

    private static List<String> lines(Path file) {
        // Files.readString would use a channel, which is closed if the thread is interrupted.
        try (InputStream in = new FileInputStream(file.toFile())) {
            return new String(in.readAllBytes(), UTF_8).lines().toList();
        } catch (IOException e) {
            return List.of();
        }
    }
}
