package org.oshmem.pmix;

import java.time.Duration;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/**
 * How this process leaves its launcher. Slurm ends the other tasks after an abort or a connection that is lost, but not
 * after a finalize, whatever the exit status. So the process finalizes only if its last job went well.
 *
 * <p>Both of the other ways get every process killed, so they first leave a moment for exceptions to be printed.
 */
final class Ending {
    private static final Duration TIME_TO_PRINT = Duration.ofSeconds(1);

    /**
     * How long the runtime has to tell the other PEs of a global exit. It is well below {@link #TIME_TO_PRINT}, so that
     * the launcher gets that status before any of theirs.
     */
    private static final Duration TIME_TO_SPREAD = Duration.ofMillis(200);

    private final Runnable finalize;
    private final BiConsumer<Integer, String> abort;
    private volatile boolean isOrderly;

    /** Why an abort is due. */
    private volatile @Nullable String reason;

    private boolean hasAborted;

    /** {@code abort} takes the job's exit status, and a message. */
    Ending(Runnable finalize, BiConsumer<Integer, String> abort) {
        this.finalize = finalize;
        this.abort = abort;
    }

    void runAtExit() {
        try {
            Runtime.getRuntime().addShutdownHook(new Thread(this::leave, "oshmem-pmix-exit"));
        } catch (IllegalStateException _) {
            // The JVM is ending already, and has connected only to abort.
        }
    }

    /** Records whether the latest job has started and has not failed. */
    void setOrderly(boolean orderly) {
        isOrderly = orderly;
    }

    /** Aborts when the JVM ends, or after a moment if the program goes on. */
    void abortSoon(String why) {
        if (reason == null) {
            reason = why;
            Thread.ofPlatform().name("oshmem-pmix-abort").daemon().start(() -> {
                pause(TIME_TO_PRINT);
                try {
                    // The program may have swallowed its exception, and not every launcher shows the message.
                    LoggerFactory.getLogger("org.oshmem").error(why);
                } finally {
                    abortOnce(1, why);
                }
            });
        }
    }

    void exit(int status, String message) {
        isOrderly = false;
        pause(TIME_TO_SPREAD);
        String earlier = reason;
        abortOnce(status, earlier != null ? earlier : message);
    }

    private void leave() {
        String why = reason;
        if (why != null) {
            abortOnce(1, why);
        } else if (isOrderly) {
            finalize.run();
        } else {
            pause(TIME_TO_PRINT);
        }
    }

    private synchronized void abortOnce(int status, String message) {
        if (!hasAborted) {
            abort.accept(status, message);
            hasAborted = true;
        }
    }

    private static void pause(Duration time) {
        try {
            Thread.sleep(time);
        } catch (InterruptedException _) {
            Thread.currentThread().interrupt();
        }
    }
}
