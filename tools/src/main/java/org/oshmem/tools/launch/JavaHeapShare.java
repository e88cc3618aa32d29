package org.oshmem.tools.launch;

import com.sun.management.OperatingSystemMXBean;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.LongSupplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Divides a host's memory among the Java heaps of its PEs. Left alone, each JVM may grow to a quarter of it, and then
 * the kernel kills a process before any collector feels a need to run.
 */
final class JavaHeapShare {
    /** Up to this many JVMs fit with their own default. */
    private static final int MAX_UNDIVIDED = 4;

    private static final long MIN_SHARE = 256L << 20;

    /** The variables from which a JVM takes options. */
    private static final List<String> VARIABLES = List.of("JAVA_TOOL_OPTIONS", "JDK_JAVA_OPTIONS", "_JAVA_OPTIONS");

    /** Options that size the heap, or that name a file which may. */
    private static final String SIZES_HEAP = "(?s)(.*[\\s\"'])?(@|-Xm[xn]|-XX:[+]?(\\w*RAM\\w*|\\w*NewSize|MaxHeapSize"
            + "|ErgoHeapSizeLimit|AggressiveHeap|Flags|VMOptionsFile)\\b).*";

    private JavaHeapShare() {}

    /** The JVM options for each of the processes that this command starts, which share its cgroup too. */
    static List<String> amongOwn(int processes, List<String> jvmOptions, Map<String, String> environment) {
        return options(
                processes,
                jvmOptions,
                environment,
                () -> ManagementFactory.getPlatformMXBean(OperatingSystemMXBean.class)
                        .getTotalMemorySize());
    }

    /**
     * The JVM options for one task of mpirun or srun. It divides the host's memory and not the cgroup's, which may be
     * this task's alone.
     */
    static List<String> amongTasks(List<String> jvmOptions, Map<String, String> environment) {
        return options(tasksOnThisHost(environment), jvmOptions, environment, JavaHeapShare::memoryOfHost);
    }

    static List<String> options(
            int processes, List<String> jvmOptions, Map<String, String> environment, LongSupplier memory) {
        if (processes <= MAX_UNDIVIDED) {
            return List.of();
        }
        List<String> chosen = new ArrayList<>(jvmOptions);
        VARIABLES.forEach(variable -> chosen.add(environment.getOrDefault(variable, "")));
        if (chosen.stream().anyMatch(options -> options.matches(SIZES_HEAP))) {
            return List.of();
        }
        // A quarter is left for symmetric memory and the JVMs themselves. This option can only lower the default,
        // whereas a percentage would raise it on a large host, and turn compressed pointers off.
        return List.of("-XX:ErgoHeapSizeLimit=" + Math.max(MIN_SHARE, memory.getAsLong() / 4 * 3 / processes));
    }

    /** Slurm lists the hosts' counts as in "16(x3),12". The least of them is safe on every host. */
    static int tasksOnThisHost(Map<String, String> environment) {
        String counts = environment.getOrDefault(
                "OMPI_COMM_WORLD_LOCAL_SIZE", environment.getOrDefault("SLURM_STEP_TASKS_PER_NODE", ""));
        return Pattern.compile("(?:^|,)([0-9]{1,9})")
                .matcher(counts)
                .results()
                .mapToInt(count -> Integer.parseInt(count.group(1)))
                .min()
                .orElse(1);
    }

    private static long memoryOfHost() {
        try {
            Matcher total =
                    Pattern.compile("MemTotal: +([0-9]{1,15}) kB").matcher(Files.readString(Path.of("/proc/meminfo")));
            return total.find() ? Long.parseLong(total.group(1)) << 10 : Long.MAX_VALUE;
        } catch (IOException _) {
            return Long.MAX_VALUE;
        }
    }
}
