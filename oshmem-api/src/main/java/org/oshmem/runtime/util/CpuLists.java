package org.oshmem.runtime.util;

import java.nio.file.Path;
import java.util.BitSet;
import java.util.StringJoiner;

/** Sets of logical CPUs, and the form in which Linux lists them, such as {@code 0-3,8}. */
public final class CpuLists {
    private static final String ALLOWED = "Cpus_allowed_list:";

    private CpuLists() {}

    public static BitSet parse(String list) {
        BitSet cpus = new BitSet();
        for (String range : list.strip().split(",", -1)) {
            if (!range.isEmpty()) {
                int dash = range.indexOf('-');
                cpus.set(
                        Integer.parseInt(dash < 0 ? range : range.substring(0, dash)),
                        Integer.parseInt(range.substring(dash + 1)) + 1);
            }
        }
        return cpus;
    }

    public static String format(BitSet cpus) {
        StringJoiner list = new StringJoiner(",");
        for (int first = cpus.nextSetBit(0); first >= 0; ) {
            int end = cpus.nextClearBit(first);
            list.add(end == first + 1 ? Integer.toString(first) : first + "-" + (end - 1));
            first = cpus.nextSetBit(end);
        }
        return list.toString();
    }

    /** Reads a file of {@code /sys} that holds a list. The set is empty if there is no such file. */
    public static BitSet read(Path file) {
        return parse(String.join("", KernelFiles.lines(file)));
    }

    /** The CPUs on which the calling thread may run. */
    public static BitSet ofThisThread() {
        return allowed(Path.of("/proc/thread-self/status"));
    }

    /** The CPUs that this process was started with, whether or not one of its threads has been bound since. */
    public static BitSet ofThisProcess() {
        return allowed(Path.of("/proc/self/status"));
    }

    /** Where the system does not say, every thread is taken to have the same CPUs, as many as the JVM counts. */
    private static BitSet allowed(Path status) {
        for (String line : KernelFiles.lines(status)) {
            if (line.startsWith(ALLOWED)) {
                BitSet cpus = parse(line.substring(ALLOWED.length()));
                // The mask may name CPUs that are only possible, as in a virtual machine that can be given more.
                BitSet online = online();
                if (online.intersects(cpus)) {
                    cpus.and(online);
                }
                return cpus;
            }
        }
        BitSet cpus = new BitSet();
        cpus.set(0, Runtime.getRuntime().availableProcessors());
        return cpus;
    }

    /** The host's CPUs; none if the system does not say. */
    public static BitSet online() {
        return read(Path.of("/sys/devices/system/cpu/online"));
    }
}
