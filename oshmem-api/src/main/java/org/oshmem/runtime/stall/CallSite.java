package org.oshmem.runtime.stall;

import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Where a thread is, as its program's author would say it. This is for reports only; no verdict depends on a stack.
 *
 * @param method the library's method that the program has called, or null
 * @param line such as " at Main.java:12", or empty
 */
public record CallSite(@Nullable String method, String line) {
    private static final String RUNTIME = "org.oshmem.runtime.";

    static CallSite of(Thread thread) {
        return of(thread.getStackTrace());
    }

    public static CallSite of(StackTraceElement[] stack) {
        // From the outside in, since a plugin's frames lie between the runtime's.
        int entry = stack.length - 1;
        while (entry >= 0 && !entersTheRuntime(stack[entry].getClassName())) {
            entry--;
        }
        String method = null;
        for (int at = Math.max(0, entry); at < stack.length; at++) {
            StackTraceElement frame = stack[at];
            if (isOurs(frame.getClassName())) {
                method = entry >= 0 ? frame.getMethodName() : null;
            } else if (!startsWithAny(frame.getClassName(), "java.", "jdk.", "sun.", "org.oshmem.tools.pe.")) {
                String file = Objects.requireNonNullElse(frame.getFileName(), frame.getClassName());
                return new CallSite(
                        method, " at " + file + (frame.getLineNumber() > 0 ? ":" + frame.getLineNumber() : ""));
            }
        }
        return new CallSite(method, "");
    }

    /** The classes that start a job do not count, since the whole program runs inside them. */
    private static boolean entersTheRuntime(String className) {
        return className.startsWith(RUNTIME)
                && !startsWithAny(className, RUNTIME + "Jobs", RUNTIME + "PeThreads", RUNTIME + "PeSlot");
    }

    private static boolean isOurs(String className) {
        String packageName = className.substring(0, className.lastIndexOf('.') + 1);
        return packageName.startsWith(RUNTIME)
                || packageName.equals("org.oshmem.")
                || packageName.equals("org.oshmem.device.");
    }

    private static boolean startsWithAny(String text, String... prefixes) {
        for (String prefix : prefixes) {
            if (text.startsWith(prefix)) {
                return true;
            }
        }
        return false;
    }
}
