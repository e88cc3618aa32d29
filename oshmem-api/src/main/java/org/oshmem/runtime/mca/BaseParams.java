package org.oshmem.runtime.mca;

import java.util.List;
import org.oshmem.mca.Level;
import org.oshmem.mca.Param;

/** The parameters that belong to the runtime and to no component. */
public final class BaseParams {
    public static final Param<Long> SYMMETRIC_SIZE = Param.size("symmetric_size", Long.MAX_VALUE)
            .level(Level.USER_BASIC)
            .sameOnAllPes()
            .help(
                    "Cap on the bytes that one PE has allocated at a time, in each memory space. Also SHMEM_SYMMETRIC_SIZE. Without it the heap grows as far as memory allows.");

    public static final Param<Long> RELAY_CHUNK_SIZE = Param.size("relay_chunk_size", 512 << 10)
            .range(1024, 64 << 20)
            .level(Level.TUNER_DETAIL)
            .sameOnAllPes()
            .help(
                    "The pieces in which GPU messages pass through the host to PEs that are not mapped. Each PE pins twelve.");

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

    public static final Param<String> RACK = Param.string("rack", "")
            .level(Level.TUNER_DETAIL)
            .help("The name of this host's rack, for algorithms that ask. Set it on each host, as in the site's file.");

    public static final Param<Integer> PRETEND_NUMA_NODES = Param.integer("pretend_numa_nodes", 0)
            .range(0, Integer.MAX_VALUE)
            .level(Level.TUNER_DETAIL)
            .sameOnAllPes()
            .help(
                    "For testing algorithms: deals each host's PEs round so many NUMA nodes, each with a socket and a cache.");

    public static final Param<Integer> PRETEND_RACKS = Param.integer("pretend_racks", 0)
            .range(0, Integer.MAX_VALUE)
            .level(Level.TUNER_DETAIL)
            .sameOnAllPes()
            .help("For testing algorithms: deals the hosts round so many racks.");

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
            .synonym("mca_param_files")
            .level(Level.USER_DETAIL)
            .help(
                    "Parameter files to read in place of the user's and the site's: a comma list, leftmost strongest, or none.");

    static final Param<String> TUNED_BY_MPIRUN = Param.string("envar_file_prefix", "")
            .level(Level.TUNER_DETAIL)
            .help("The files of mpirun --tune, which sets this: a comma list, leftmost strongest.");

    static final Param<String> AGGREGATED_BY_MPIRUN = Param.string("param_file_prefix", "")
            .level(Level.TUNER_DETAIL)
            .help("The files of mpirun -am, which sets this: a colon list, leftmost strongest.");

    static final Param<String> FILE_PATH = Param.string("param_file_path", "")
            .level(Level.TUNER_DETAIL)
            .help("Folders in which mpirun's files are sought before the working folder: a colon list.");

    static final Param<String> FORCED_FILE_PATH = Param.string("param_file_path_force", "")
            .level(Level.TUNER_DETAIL)
            .help("Folders in which mpirun's files are sought first of all.");

    static final Param<String> ENV_LIST = Param.string("env_list", "")
            .level(Level.USER_DETAIL)
            .help("Environment variables that oshmem run sets for the PEs, as in A=1;B=2.");

    static final Param<String> ENV_LIST_DELIMITER = Param.string("env_list_delimiter", ";")
            .level(Level.USER_DETAIL)
            .help("What separates the variables of mca_base_env_list.");

    /** Those whose names start with {@code mca_base}. */
    static final List<Param<?>> OF_MCA = List.of(
            PARAM_FILES,
            TUNED_BY_MPIRUN,
            AGGREGATED_BY_MPIRUN,
            FILE_PATH,
            FORCED_FILE_PATH,
            ENV_LIST,
            ENV_LIST_DELIMITER);

    private BaseParams() {}
}
