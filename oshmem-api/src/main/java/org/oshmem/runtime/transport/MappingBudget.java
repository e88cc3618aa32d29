package org.oshmem.runtime.transport;

import java.nio.file.Path;
import org.jspecify.annotations.Nullable;
import org.oshmem.runtime.util.KernelFiles;

/**
 * Keeps a process's mappings below {@code vm.max_map_count}, with room to spare: a JVM that cannot map a thread's stack
 * or more of its heap crashes.
 *
 * <p>Counting the mappings takes time in proportion to their number. So each count grants a credit that grows with that
 * number, and the next count is made when the credit is spent.
 */
final class MappingBudget {
    /** Static, because the limit is the process's, and several PEs may be its threads. */
    static final MappingBudget OF_THIS_PROCESS = new MappingBudget(Path.of("/"));

    /** Enough for a small job never to count. */
    private static final long FIRST_CREDIT = 1024;

    /** The JVM keeps one in this many of the mappings: 4095 under Linux's default. */
    private static final long RESERVE_DIVISOR = 16;

    private final Path root;
    private long credit = FIRST_CREDIT;

    /** Reads {@code proc} under {@code root}. */
    MappingBudget(Path root) {
        this.root = root;
    }

    /** Returns null if the process may make that many more mappings, and otherwise why not. */
    synchronized @Nullable String take(int mappings) {
        if (mappings > credit) {
            long limit = KernelFiles.field(root.resolve("proc/sys/vm/max_map_count"), "");
            long used = KernelFiles.countLines(root.resolve("proc/self/maps"));
            long spare = limit < 0 ? Long.MAX_VALUE : limit - limit / RESERVE_DIVISOR - used;
            if (mappings > spare) {
                return "this process has " + used + " of the " + limit + " mappings that vm.max_map_count allows, and"
                        + " its JVM needs the rest; close teams and aggregators, or raise it with sysctl";
            }
            // Only half of what is spare, since the program and the JVM make mappings too.
            credit = Math.max(mappings, Math.min(spare / 2, Math.max(FIRST_CREDIT, used)));
        }
        credit -= mappings;
        return null;
    }
}
