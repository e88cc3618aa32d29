package org.oshmem.runtime;

import static java.util.Objects.requireNonNull;

import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ForkJoinPool;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.stream.Stream;

/** Tells whether a PE has other threads that might end a wait. */
final class Bystanders {
    private final Thread mainThread = Thread.currentThread();

    /** Threads from before the job, which are taken to have no part in it. */
    private final Set<Long> known = new HashSet<>();

    /** On the PE's main thread, once its transports have started theirs. */
    Bystanders(boolean pesAreThreads) {
        for (Thread thread : allThreads()) {
            if (pesAreThreads || thread.isDaemon()) {
                known.add(thread.threadId());
            }
        }
    }

    boolean isAlone(Thread waiting) {
        for (Thread thread : allThreads()) {
            ThreadGroup group = thread.getThreadGroup();
            boolean isTheJvms = group == null
                    || group.getParent() == null
                    || group.getName().equals("InnocuousThreadGroup");
            // JNA starts a cleaner when it first needs one, which for a GPU is in the middle of the job.
            boolean isOutsider = isTheJvms
                    || thread.getClass().getName().startsWith("com.sun.jna.")
                    || thread instanceof PeThreads.PeThread
                    || thread instanceof LibraryThread
                    || known.contains(thread.threadId());
            if (!thread.equals(waiting) && (!isOutsider || thread.equals(mainThread))) {
                return false;
            }
        }
        return true;
    }

    /** A pool from before the job, such as the common one, may have been given work by the program since. */
    boolean hasBusyPool() {
        return allThreads().stream()
                .filter(thread -> known.contains(thread.threadId())
                        && !(thread instanceof PeThreads.PeThread || thread instanceof LibraryThread))
                .map(thread -> Stream.of(thread.getStackTrace())
                        .map(StackTraceElement::getClassName)
                        .toList())
                .anyMatch(Bystanders::runsATask);
    }

    /** Not one that only waits for a job's PEs. */
    private static boolean runsATask(List<String> classes) {
        return classes.stream()
                        .anyMatch(name -> name.equals(ThreadPoolExecutor.class.getName())
                                || name.equals(ForkJoinPool.class.getName()))
                && classes.stream()
                        .anyMatch(name ->
                                !name.startsWith("java.") && !name.startsWith("jdk.") && !name.startsWith("sun."))
                && !classes.contains(PeThreads.class.getName());
    }

    private static List<Thread> allThreads() {
        ThreadGroup root = requireNonNull(Thread.currentThread().getThreadGroup());
        while (root.getParent() != null) {
            root = root.getParent();
        }
        Thread[] threads = new Thread[2 * root.activeCount() + 16];
        return Arrays.asList(threads).subList(0, root.enumerate(threads));
    }
}
