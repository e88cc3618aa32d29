package org.oshmem.runtime;

import java.util.Objects;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Where a thread is, as its program's author would say it.
 *
 * @param method the library's method that the program has called, or null
 * @param line such as " at Main.java:12", or empty
 */
record CallSite(@Nullable String method, String line) {
    private static final String RUNTIME = CallSite.class.getPackageName() + ".";
    private static final Pattern STARTS_THE_PROGRAM =
            Pattern.compile(Pattern.quote(RUNTIME) + "(Jobs|PeThreads|Seat)\\b.*");
    private static final Pattern API = Pattern.compile("org\\.oshmem\\.(device\\.|runtime\\.)?[A-Z].*");
    private static final Pattern NOT_THE_PROGRAMS = Pattern.compile("(java|jdk|sun|org\\.oshmem\\.tools\\.pe)\\..*");

    static CallSite of(Thread thread) {
        StackTraceElement[] stack = thread.getStackTrace();
        // From the outside in, since a plugin's frames lie between the runtime's.
        int entry = stack.length - 1;
        while (entry >= 0
                && (!stack[entry].getClassName().startsWith(RUNTIME) || is(STARTS_THE_PROGRAM, stack[entry]))) {
            entry--;
        }
        String method = null;
        for (int at = Math.max(0, entry); at < stack.length; at++) {
            StackTraceElement frame = stack[at];
            if (is(API, frame)) {
                method = entry >= 0 ? frame.getMethodName() : null;
            } else if (!is(NOT_THE_PROGRAMS, frame)) {
                String file = Objects.requireNonNullElse(frame.getFileName(), frame.getClassName());
                return new CallSite(
                        method, " at " + file + (frame.getLineNumber() > 0 ? ":" + frame.getLineNumber() : ""));
            }
        }
        return new CallSite(method, "");
    }

    private static boolean is(Pattern kind, StackTraceElement frame) {
        return kind.matcher(frame.getClassName()).matches();
    }
}
