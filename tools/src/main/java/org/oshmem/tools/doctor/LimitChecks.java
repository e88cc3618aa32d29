package org.oshmem.tools.doctor;

import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.oshmem.runtime.util.ByteSizes;

/** The kernel's limits on one process, and how large a job they allow. {@code docs/limits.md} has the figures. */
public final class LimitChecks {
    private static final long UNLIMITED = Long.MAX_VALUE;

    /** What a JVM and a small job take. */
    private static final long MIN_MAPPINGS = 2048;

    private static final long MAPPINGS_PER_MEMBER = 2;

    /** The heap's first region, and what is skipped to align it. */
    private static final long MIN_FILE_BYTES = (2 << 20) + (64 << 10);

    /** What a JVM and the workers of UCX take before they connect to anybody. */
    private static final long BASE_DESCRIPTORS = 100;

    /** Over TCP: up to two for each of five workers, the default context's and the four that other contexts share. */
    private static final long DESCRIPTORS_PER_PEER = 10;

    private LimitChecks() {}

    public static List<Finding> all() {
        return all(
                HostChecks.read("/proc/sys/vm/max_map_count"),
                HostChecks.read("/proc/self/limits"),
                Runtime.getRuntime().availableProcessors());
    }

    /** Takes the texts of the kernel's files. A JVM has raised its own limit on open files to the hard one. */
    static List<Finding> all(String maxMapCount, String limits, int cores) {
        return List.of(
                mappings(number(maxMapCount, ""), Math.max(2, cores)),
                openFiles(number(limits, "Max open files")),
                fileSize(number(limits, "Max file size")));
    }

    private static long number(String text, String label) {
        Matcher line = Pattern.compile("(?m)^" + label + " *([0-9]{1,18})").matcher(text);
        return line.find() ? Long.parseLong(line.group(1)) : UNLIMITED;
    }

    private static Finding mappings(long limit, int pes) {
        if (limit == UNLIMITED) {
            return Finding.ok("mappings", "no limit is known");
        }
        String found = "vm.max_map_count is " + limit;
        long teams = (limit - limit / 16 - MIN_MAPPINGS / 2) / (MAPPINGS_PER_MEMBER * pes);
        return limit < MIN_MAPPINGS
                ? Finding.failed(
                        "mappings", found + ", and a PE needs " + MIN_MAPPINGS + "; sysctl vm.max_map_count=65530")
                : Finding.ok("mappings", found + ", enough for about " + teams + " teams of " + pes + " PEs here");
    }

    private static Finding openFiles(long limit) {
        if (limit == UNLIMITED) {
            return Finding.ok("files", "no limit on open files");
        }
        String found = "ulimit -n is " + limit;
        long peers = (limit - BASE_DESCRIPTORS) / DESCRIPTORS_PER_PEER;
        return peers < 1
                ? Finding.failed(
                        "files",
                        found + ", and a PE that uses UCX needs " + BASE_DESCRIPTORS + " and up to "
                                + DESCRIPTORS_PER_PEER + " for each peer; raise the hard limit (ulimit -Hn)")
                : Finding.ok("files", found + ", enough for at least " + peers + " peers over TCP");
    }

    private static Finding fileSize(long limit) {
        if (limit == UNLIMITED) {
            return Finding.ok("filesize", "no limit on the size of shared memory");
        }
        String found = "ulimit -f keeps each symmetric array below " + ByteSizes.format(limit);
        String remedy = "; raise it, or use --threads";
        return limit < MIN_FILE_BYTES
                ? Finding.failed("filesize", found + ", which is too little for a job" + remedy)
                : Finding.ok("filesize", found + "; for larger ones" + remedy.replace(';', ','));
    }
}
