package org.oshmem.tools.pe;

import java.util.function.ToIntFunction;
import org.oshmem.runtime.util.JavaHeap;

/**
 * Ends a PE's JVM after its main method has thrown, even if the Java heap is too full to report that. It is made in
 * advance for that reason. Left to itself, the JVM would wait for the program's other threads.
 */
final class Exit {
    private final Runtime runtime = Runtime.getRuntime();
    private final ToIntFunction<Throwable> report;

    /** {@code report} tells the user what was thrown, and returns the exit status. */
    Exit(ToIntFunction<Throwable> report) {
        this.report = report;
        // The JDK sets up its shutdown code when it is first used, and cannot even halt if that runs out of memory.
        Thread hook = new Thread();
        runtime.addShutdownHook(hook);
        runtime.removeShutdownHook(hook);
    }

    void after(Throwable thrown) {
        int status = 1;
        try {
            JavaHeap.makeRoomAfter(thrown);
            status = report.applyAsInt(thrown);
        } finally {
            try {
                runtime.exit(status);
            } finally {
                runtime.halt(status);
            }
        }
    }
}
