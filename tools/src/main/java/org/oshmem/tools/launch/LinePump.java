package org.oshmem.tools.launch;

import java.io.IOException;
import java.io.InputStream;
import java.util.concurrent.atomic.AtomicLong;
import org.oshmem.tools.pe.LineBuffer;

/** Carries one output stream of one process to the launcher's. */
final class LinePump {
    /** How long a pipe may stay open and silent after its PE has ended. A process that the PE left may hold it. */
    private static final long SILENCE_MILLIS = 300;

    private final Thread thread;

    /** Odd while the pump waits for input, and so unchanged only if none comes. */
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

    /** Waits until what the ended process wrote is out, however slowly our own output is read. */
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
