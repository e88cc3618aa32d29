package org.oshmem.tools.launch;

import java.io.IOException;
import java.io.InputStream;
import java.util.concurrent.atomic.AtomicLong;
import org.oshmem.tools.pe.LineBuffer;

/** Forwards one output stream of one process to the launcher's own, on a thread of its own. */
final class LinePump {
    /** How long to wait on a silent pipe after its PE has ended. A child process of the PE may be keeping it open. */
    private static final long SILENCE_MILLIS = 300;

    private final Thread thread;

    /**
     * Incremented before and after each read. A value that is odd and does not change means that the pipe is silent.
     */
    private final AtomicLong steps = new AtomicLong();

    LinePump(InputStream from, LineBuffer to) {
        thread = Thread.ofPlatform().daemon().start(() -> pump(from, to));
    }

    private void pump(InputStream from, LineBuffer to) {
        byte[] bytes = new byte[8192];
        try (from;
                to) {
            while (true) {
                steps.incrementAndGet();
                int count = from.read(bytes);
                steps.incrementAndGet();
                if (count < 0) {
                    return;
                }
                to.write(bytes, 0, count);
            }
        } catch (IOException _) {
            // The process has gone, and what it wrote has been passed on.
        }
    }

    /** Waits until the ended process's output is all forwarded, however slowly the launcher's output is read. */
    void finish() throws InterruptedException {
        for (long before = -1; thread.isAlive(); thread.join(SILENCE_MILLIS)) {
            long now = steps.get();
            if (now == before && now % 2 == 1) {
                return;
            }
            before = now;
        }
    }
}
