package org.oshmem.runtime.util;

import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * A daemon thread of the library's own. Deadlock detection must tell these from the program's threads, because only
 * the program can end a wait.
 */
public class LibraryThread extends Thread {
    /**
     * A context class loader that marks the threads which a component starts. A new thread inherits its creator's
     * context class loader, and unlike a thread-local value, that can be read from another thread. This loader leaves
     * all loading to its parent.
     */
    private static final class Marker extends ClassLoader {
        /**
         * The thread that called into the component. It has this loader until the call returns, but it still belongs to
         * the program.
         */
        private final long starterId = Thread.currentThread().threadId();

        Marker(@Nullable ClassLoader parent) {
            super(parent);
        }
    }

    @SuppressWarnings("this-escape") // setDaemon is final
    public LibraryThread(String name, Runnable body) {
        super(body, name);
        setDaemon(true);
    }

    /**
     * Starts a thread that repeats {@code step} until it returns false. A step that throws {@link OutOfMemoryError} is
     * tried again, because a program may fill the Java heap for a moment and then recover.
     */
    public static Thread startPolling(String name, long periodNanos, BooleanSupplier step) {
        Thread thread = new LibraryThread(name, () -> {
            while (runStep(step)) {
                LockSupport.parkNanos(periodNanos);
            }
        });
        thread.start();
        return thread;
    }

    private static boolean runStep(BooleanSupplier step) {
        try {
            return step.getAsBoolean();
        } catch (OutOfMemoryError _) {
            return true;
        }
    }

    /** Runs a component's code. The threads that it starts, and those that they start, count as the library's. */
    public static <R> R adoptingThreads(Supplier<R> component) {
        Thread current = Thread.currentThread();
        ClassLoader original = current.getContextClassLoader();
        current.setContextClassLoader(new Marker(original == null ? ClassLoader.getSystemClassLoader() : original));
        try {
            return component.get();
        } finally {
            current.setContextClassLoader(original);
        }
    }

    /** Like {@link #adoptingThreads(Supplier)}, for code with no result. */
    public static void adoptingThreads(Runnable component) {
        adoptingThreads(() -> {
            component.run();
            return true;
        });
    }

    /** Whether the library, or one of its components, started that thread. */
    public static boolean belongsToLibrary(Thread thread) {
        return thread instanceof LibraryThread
                || (thread.getContextClassLoader() instanceof Marker marker && marker.starterId != thread.threadId());
    }
}
