package org.oshmem.runtime.util;

import org.slf4j.LoggerFactory;

/**
 * Logs through SLF4J. The logger is looked up only when there is something to log, because SLF4J is slow to start and
 * prints a warning if it has no provider.
 */
public final class Log {
    private Log() {}

    public static void info(String message) {
        LoggerFactory.getLogger("org.oshmem").info(message);
    }

    public static void warn(String message) {
        LoggerFactory.getLogger("org.oshmem").warn(message);
    }
}
