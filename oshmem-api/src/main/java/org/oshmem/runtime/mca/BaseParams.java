package org.oshmem.runtime.mca;

import org.oshmem.mca.Level;
import org.oshmem.mca.Param;

/** The parameters that belong to the runtime and to no component. */
public final class BaseParams {
    public static final Param<Long> SYMMETRIC_SIZE = Param.size("symmetric_size", Long.MAX_VALUE)
            .level(Level.USER_BASIC)
            .sameOnAllPes()
            .help(
                    "Cap on the bytes that one PE has allocated at a time, in each memory space. Also SHMEM_SYMMETRIC_SIZE. Without it the heap grows as far as memory allows.");

    public static final Param<Integer> STALL_WARN = Param.integer("stall_warn", 60)
            .range(0, Integer.MAX_VALUE)
            .level(Level.USER_DETAIL)
            .help("Seconds after which a wait logs a report of what each PE is doing; 0 for never.");

    public static final Param<Integer> TIMEOUT = Param.integer("timeout", 0)
            .range(0, Integer.MAX_VALUE)
            .level(Level.USER_BASIC)
            .help("Seconds after which a wait ends the job, with a report of what each PE is doing; 0 for never.");

    public static final Param<Boolean> END_DEADLOCKS = Param.bool("end_deadlocks", true)
            .level(Level.USER_DETAIL)
            .sameOnAllPes()
            .help(
                    "Fails a job once it is proved that PEs wait for each other, or for a PE that has left. If false, such a stall is only reported.");

    public static final Param<Boolean> CHECK = Param.bool("check", false)
            .level(Level.USER_BASIC)
            .sameOnAllPes()
            .help("Compares each collective's kind, type, count, root and operation across PEs before it starts.");

    public static final Param<Boolean> STATS = Param.bool("stats", false)
            .level(Level.USER_BASIC)
            .sameOnAllPes()
            .help("Logs, as the job ends, the calls, bytes and time of each operation and algorithm.");

    static final Param<String> RULE = Param.string("rule", "")
            .level(Level.TUNER_BASIC)
            .sameOnAllPes()
            .help(
                    "Rules that choose algorithms, between semicolons, such as \"alltoall space=host bytes=0-4k pes=2-8 hosts=1 use=sm/mailbox\". All but use= is optional. Every setting counts, and the first rule that fits a call wins.");

    public static final Param<Integer> CORES = Param.integer("cores", 0)
            .range(0, Integer.MAX_VALUE)
            .help(
                    "Cores that the PEs of one host share; 0 counts them from the affinity masks and cgroup quotas of those PEs. With fewer cores than PEs, waits yield at once and do not spin.");

    public static final Param<Boolean> VERSION = Param.bool("version", false)
            .level(Level.USER_DETAIL)
            .help("Logs the library's version at start-up. Also on if SHMEM_VERSION is set.");

    static final Param<Boolean> INFO = Param.bool("info", false)
            .level(Level.USER_DETAIL)
            .help("Logs every parameter with its help at start-up. Also on if SHMEM_INFO is set.");

    static final Param<Boolean> DEBUG = Param.bool("debug", false)
            .level(Level.USER_DETAIL)
            .help("Logs the algorithms that the world team chose. Also on if SHMEM_DEBUG is set.");

    static final Param<String> PARAM_FILES = Param.string("param_files", "")
            .level(Level.USER_DETAIL)
            .help(
                    "Parameter files to read in place of the user's and the site's: a comma list, leftmost strongest, or none.");

    private BaseParams() {}
}
