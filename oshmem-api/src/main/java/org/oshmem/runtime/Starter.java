package org.oshmem.runtime;

import java.util.concurrent.ForkJoinPool;
import java.util.concurrent.ForkJoinTask;
import java.util.concurrent.ForkJoinWorkerThread;
import org.jspecify.annotations.Nullable;

/**
 * The thread that started a PE. Nothing in Java says whose work another thread is doing, so this class guesses it. The
 * guess must keep apart the jobs that a test runner's or Spark's threads run side by side.
 */
final class Starter {
    final Thread thread = Thread.currentThread();

    /** Much cheaper to take than a list of frames, and seldom read. */
    private final Throwable stack = new Throwable();

    /** Whether {@code other} may be working for the starter, although it has not inherited the PE. */
    boolean mayBeServedBy(Thread other) {
        boolean isShared = poolOf(other) == ForkJoinPool.commonPool();
        return other != thread && (isShared || thread.getName().equals("main")) && !isTaskOfCommonPool();
    }

    /**
     * Whether {@code other} runs tasks beside the starter's. A fork-join worker that blocks makes another worker to
     * stand in for it, which then has inherited a PE that is none of its business.
     */
    boolean hasColleague(Thread other) {
        return other != thread && poolOf(other) != null && poolOf(other) == poolOf(thread);
    }

    /** The thread that runs a parallel stream does some of the common pool's tasks itself. */
    private boolean isTaskOfCommonPool() {
        if (poolOf(thread) != null) {
            return poolOf(thread) == ForkJoinPool.commonPool();
        }
        for (StackTraceElement frame : stack.getStackTrace()) {
            if (frame.getClassName().equals(ForkJoinTask.class.getName())) {
                return true;
            }
        }
        return false;
    }

    private static @Nullable ForkJoinPool poolOf(Thread thread) {
        return thread instanceof ForkJoinWorkerThread worker ? worker.getPool() : null;
    }
}
