package org.oshmem.runtime.stall;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.oshmem.runtime.util.LibraryThread;

/**
 * Lists the threads that might run the program's code, and so end a wait. A thread is on the list unless it is known
 * to be the JVM's own or the library's; what it is doing, and when it was started, prove nothing.
 */
public final class ProgramThreads implements Supplier<List<Thread>> {
    private final Predicate<Thread> isAnotherPes;

    /** {@code isAnotherPes} tells the threads that run the job's other PEs in this JVM, or only wait for the job. */
    public ProgramThreads(Predicate<Thread> isAnotherPes) {
        this.isAnotherPes = isAnotherPes;
    }

    @Override
    public List<Thread> get() {
        List<Thread> found = new ArrayList<>();
        for (Thread thread : platformThreads()) {
            // The first two tests rule out nearly all of a large job's threads.
            if (!LibraryThread.belongsToLibrary(thread)
                    && !isAnotherPes.test(thread)
                    && !isJnas(thread)
                    && !isJvms(thread)) {
                found.add(thread);
            }
        }
        return found;
    }

    /**
     * Virtual threads cannot be listed. But before the first one runs, the JDK starts a platform thread that lasts as
     * long as the JVM, and {@link #isJvms} leaves that one on the list in their place.
     */
    static boolean servesVirtualThreads(Thread thread) {
        return thread.getName().equals("VirtualThread-unblocker");
    }

    /** JNA starts its cleaner whenever it first needs one, which may be in the middle of the job. */
    private static boolean isJnas(Thread thread) {
        return thread.getClass().getName().startsWith("com.sun.jna.");
    }

    /** By name, because the JVM's groups also hold threads that run the program's code, such as a signal's handler. */
    private static boolean isJvms(Thread thread) {
        String name = thread.getName();
        ThreadGroup group = thread.getThreadGroup();
        // These lie in the program's own group.
        if (List.of("DestroyJavaVM", "JFR Periodic Tasks", "JFR Recording Scheduler")
                .contains(name)) {
            return true;
        }
        if (group == null || (group.getParent() != null && !group.getName().equals("InnocuousThreadGroup"))) {
            return false;
        }
        // A reaper has this name only while it is idle. One that waits for a process may start the program's onExit
        // action.
        return List.of(
                                "Reference Handler",
                                "Finalizer",
                                "Signal Dispatcher",
                                "Notification Thread",
                                "Attach Listener",
                                "Common-Cleaner",
                                "process reaper")
                        .contains(name)
                || name.startsWith("Cleaner-")
                || name.equals("JFR Recorder Thread");
    }

    private static List<Thread> platformThreads() {
        ThreadGroup root = requireNonNull(Thread.currentThread().getThreadGroup());
        while (root.getParent() != null) {
            root = root.getParent();
        }
        for (int room = root.activeCount() + 16; ; room *= 2) {
            Thread[] threads = new Thread[room];
            int count = root.enumerate(threads);
            if (count < room) {
                return Arrays.asList(threads).subList(0, count);
            }
        }
    }
}
