package org.oshmem.tools.launch;

import java.util.ArrayList;
import java.util.List;

/**
 * Sizes a JVM's heap, collector and compiler for its share of the host. Left alone, each takes the whole host to be its
 * own. Whichever of the three the user has set is left to the user.
 */
final class JvmSizing {
    /** Up to this many JVMs fit with their own default heap, which is a quarter of the memory. */
    private static final int MAX_UNDIVIDED = 4;

    private static final long MIN_HEAP_BYTES = 256L << 20;

    /** What a JVM with 16 CPUs takes by itself. */
    private static final int MAX_COMPILERS = 12;

    private static final String SIZES_HEAP =
            "-Xm[xn]|-XX:[+]?(\\w*RAM\\w*|\\w*NewSize|MaxHeapSize|ErgoHeapSizeLimit|AggressiveHeap)\\b";

    /** Tuning a collector counts as choosing it. */
    private static final String CHOOSES_COLLECTOR =
            "-XX:[+-]?(Use\\w+GC\\b|G1|Z[A-Z]|Shenandoah|MaxGCPause|GCPauseInterval"
                    + "|ConcGCThreads|ExplicitGCInvokesConcurrent|InitiatingHeap|AggressiveHeap|\\w+ActAsServerClassMachine)";

    private static final String COUNTS_CPUS = "-XX:ActiveProcessorCount=";

    /** The library, and the parts of the JDK with which it reaches memory. */
    private static final List<String> HOT_CLASSES = List.of(
            "org.oshmem.",
            "jdk.internal.foreign.",
            "jdk.internal.misc.",
            "java.lang.foreign.",
            "java.lang.invoke.Var",
            "java.lang.invoke.Segment",
            "java.nio.Buffer",
            "java.nio.Direct",
            "java.util.concurrent.atomic.");

    private JvmSizing() {}

    static List<String> options(HostShare share, UserOptions user) {
        List<String> options = new ArrayList<>();
        if (share.jvms() == 1) {
            return options;
        }
        if (share.jvms() > MAX_UNDIVIDED && !user.mayHave(SIZES_HEAP)) {
            // Otherwise the kernel kills a process before any collector feels a need to run. A quarter is left for
            // symmetric memory and the JVMs themselves. This option can only lower the default, whereas a percentage
            // would raise it on a large host, and turn compressed pointers off.
            options.add("-XX:ErgoHeapSizeLimit=" + Math.max(MIN_HEAP_BYTES, share.bytes() / 4 * 3));
        }
        // The thread counts are set one by one. ActiveProcessorCount would also shrink the program's own pools.
        boolean hasCountedCpus = user.mayHave(COUNTS_CPUS);
        // A heap that the user has sized may be just large enough for G1, which lets one array fill it.
        if (!user.mayHave(CHOOSES_COLLECTOR) && !user.mayHave(SIZES_HEAP)) {
            // G1 works beside the program, on cores where other PEs run, and its barriers slow the program's stores.
            options.add("-XX:+UseParallelGC");
            if (!user.mayHave("-XX:NewRatio=")) {
                options.add("-XX:NewRatio=7"); // a large array must fit in the old generation
            }
            if (!hasCountedCpus && !user.mayHave("-XX:ParallelGCThreads=")) {
                options.add("-XX:ParallelGCThreads=" + Math.max(2, share.cpus()));
            }
        }
        if (!hasCountedCpus && !user.mayHave("-XX:[+-]?CICompilerCount")) {
            // The two tiers need one each.
            options.add("-XX:CICompilerCount=" + Math.clamp(share.cpus(), 2, MAX_COMPILERS));
        }
        if (share.cpus() == 1 && !user.mayHave("-Xbatch|-XX:[+-]BackgroundCompilation")) {
            // With no CPU to spare, compiling holds up every PE in any case. If each waits for its compiler, all
            // compile a method at the same call, and not one after another.
            options.add("-XX:CompileCommand=quiet");
            for (String prefix : HOT_CLASSES) {
                options.add("-XX:CompileCommand=BackgroundCompilation," + prefix + "*::*,false");
            }
        }
        return options;
    }
}
