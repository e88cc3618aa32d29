package org.oshmem.itests.support;

import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.oshmem.Shmem;
import org.oshmem.runtime.Jobs;

/** Runs PEs as threads with some parameters set. */
public final class TestJob {
    /** A transport that maps nothing and holds puts back, as a network would; and a GPU made of host memory. */
    public static final String EMULATED = "spml=emulated spml_emulated_priority=1";

    /** UCX between all PEs, over TCP on the loopback device. */
    public static final String UCX = "spml=ucx";

    /** Shared memory among the even PEs and among the odd ones, and UCX's own puts and atomics between the two. */
    public static final String TWO_HOSTS = "spml=twohosts,ucx spml_twohosts_priority=80 spml_ucx_writes=nic";

    private TestJob() {}

    /** The settings that an {@link OnLaunchedTransports} test is given. */
    public static List<String> launchedTransports() {
        return Boolean.getBoolean("oshmem.allTransports") ? List.of("", UCX, TWO_HOSTS) : List.of("");
    }

    /** The same settings as options of the command, each after a space. */
    public static String options(String settings) {
        if (settings.contains("ucx")) {
            Needs.ucx();
        }
        return settings.replaceAll("(?:^| )([^ =]+)=", " --mca $1 ");
    }

    /** {@code settings} are {@code name=value} pairs between spaces. They hold for this job alone. */
    public static void run(int nPes, String settings, Shmem.Program program) {
        if (settings.contains("ucx")) {
            Needs.ucx();
        }
        Map<String, String> parameters = Stream.of(settings.split(" "))
                .filter(pair -> !pair.isEmpty())
                .map(pair -> pair.split("=", 2))
                .collect(Collectors.toMap(pair -> pair[0], pair -> pair[1], (_, later) -> later));
        Jobs.run(nPes, parameters, program);
    }

    /** Now and then holds this PE up, so that the others run ahead. */
    public static void dawdle(Random own) {
        if (own.nextInt(4) == 0) {
            LockSupport.parkNanos(own.nextInt(200_000));
        }
    }
}
