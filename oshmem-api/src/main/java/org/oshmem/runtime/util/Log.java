package org.oshmem.runtime.util;

import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.slf4j.helpers.NOPLogger;

/**
 * Logs through SLF4J. If that has no back end, messages go to the JDK's logger, which by default writes to standard
 * error. The logger is looked up only when there is something to log, because SLF4J is slow to start and prints a
 * warning if it has no provider.
 */
public final class Log {
    private static final String NAME = "org.oshmem";

    private Log() {}

    public static void info(String message) {
        Logger logger = LoggerFactory.getLogger(NAME);
        if (lacksBackEnd(logger)) {
            System.getLogger(NAME).log(System.Logger.Level.INFO, message);
        } else {
            logger.info(message);
        }
    }

    public static void warn(String message) {
        Logger logger = LoggerFactory.getLogger(NAME);
        if (lacksBackEnd(logger)) {
            System.getLogger(NAME).log(System.Logger.Level.WARNING, message);
        } else {
            logger.warn(message);
        }
    }

    /** A program that has installed slf4j-nop has asked for silence. */
    private static boolean lacksBackEnd(Logger logger) {
        return logger instanceof NOPLogger
                && Log.class.getClassLoader().getResource("org/slf4j/nop/NOPServiceProvider.class") == null;
    }
}
