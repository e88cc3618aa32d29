package org.oshmem.runtime;

import org.slf4j.LoggerFactory;

/** SLF4J, touched only when there is something to say: starting it is slow, and without a provider it prints. */
final class Log {
    private Log() {}

    static void info(String message) {
        LoggerFactory.getLogger("org.oshmem").info(message);
    }

    static void warn(String message) {
        LoggerFactory.getLogger("org.oshmem").warn(message);
    }
}
