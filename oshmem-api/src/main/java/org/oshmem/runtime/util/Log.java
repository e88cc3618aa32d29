package org.oshmem.runtime.util;

import org.slf4j.LoggerFactory;

/** SLF4J, touched only when there is something to say: starting it is slow, and without a provider it prints. */
public final class Log {
    private Log() {}

    public static void info(String message) {
        LoggerFactory.getLogger("org.oshmem").info(message);
    }

    public static void warn(String message) {
        LoggerFactory.getLogger("org.oshmem").warn(message);
    }
}
