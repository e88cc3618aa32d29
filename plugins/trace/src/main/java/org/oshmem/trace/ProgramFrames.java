package org.oshmem.trace;

import java.lang.StackWalker.StackFrame;
import java.util.Optional;

/** Finds the program's own frames on the calling thread's stack. */
final class ProgramFrames {
    /** A search for the caller gives up after this many frames, so that its cost does not depend on the stack. */
    private static final int MAX_DEPTH = 64;

    private static final StackWalker WALKER = StackWalker.getInstance();
    private static final String OURS = "org.oshmem.";
    private static final String[] NOT_THE_PROGRAM = {
        OURS + "runtime.",
        OURS + "trace.",
        "java.",
        "jdk.",
        "sun.",
        "com.sun.",
        OURS + "device.",
        OURS + "spi.",
        OURS + "scoll.",
        OURS + "spml.",
        OURS + "tools."
    };

    private ProgramFrames() {}

    /** The program's line that called the library. There is none on the library's own threads. */
    static Optional<StackTraceElement> innermost() {
        return WALKER.walk(frames ->
                        frames.limit(MAX_DEPTH).filter(ProgramFrames::isProgram).findFirst())
                .map(StackFrame::toStackTraceElement);
    }

    /** The class that the program began in, or "". */
    static String outermostClass() {
        return WALKER.walk(frames -> frames.filter(ProgramFrames::isProgram)
                .map(StackFrame::getClassName)
                .reduce("", (_, outer) -> outer));
    }

    private static boolean isProgram(StackFrame frame) {
        String name = frame.getClassName();
        for (String prefix : NOT_THE_PROGRAM) {
            if (name.startsWith(prefix)) {
                return false;
            }
        }
        boolean isApi = name.startsWith(OURS) && name.indexOf('.', OURS.length()) < 0;
        return !isApi;
    }
}
