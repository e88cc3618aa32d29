package org.oshmem.tools.launch;

import java.nio.file.Path;
import java.util.Map;
import java.util.regex.Pattern;
import org.oshmem.runtime.util.Cgroup;
import org.oshmem.runtime.util.CpuLists;
import org.oshmem.runtime.util.KernelFiles;

/**
 * What one of a job's JVMs can count on, if those on its host get equal parts.
 *
 * @param jvms how many share the host
 * @param cpus at least 1
 * @param bytes of memory; huge if that is unknown
 */
record HostShare(int jvms, int cpus, long bytes) {
    /** Among the processes that this command starts, which share its CPUs and its cgroup. */
    static HostShare amongOwn(int processes) {
        long memory = memoryOfHost();
        for (Cgroup cgroup : Cgroup.ofThisProcess(Path.of("/"), "memory")) {
            long limit = KernelFiles.field(
                    cgroup.folder().resolve(cgroup.isVersion2() ? "memory.max" : "memory.limit_in_bytes"), "");
            memory = limit < 0 ? memory : Math.min(memory, limit);
        }
        return new HostShare(
                processes, Math.max(1, Runtime.getRuntime().availableProcessors() / processes), memory / processes);
    }

    /**
     * Among the tasks of mpirun or srun. It divides the whole host, since the CPUs and cgroup may be this task's alone.
     */
    static HostShare amongTasks(Map<String, String> environment) {
        int tasks = Math.max(1, tasksOnThisHost(environment));
        int cpus = Math.clamp(
                CpuLists.online().cardinality() / tasks, 1, Runtime.getRuntime().availableProcessors());
        return new HostShare(tasks, cpus, memoryOfHost() / tasks);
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
        long kibibytes = KernelFiles.field(Path.of("/proc/meminfo"), "MemTotal:");
        return kibibytes < 0 ? Long.MAX_VALUE : kibibytes << 10;
    }
}
