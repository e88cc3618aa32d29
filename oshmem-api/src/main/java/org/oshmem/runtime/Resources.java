package org.oshmem.runtime;

import java.util.Deque;
import java.util.concurrent.ConcurrentLinkedDeque;

/** Things to release, last first. One that fails does not keep the others. */
final class Resources {
    private final Deque<Runnable> releases = new ConcurrentLinkedDeque<>();

    void add(Runnable release) {
        releases.push(release);
    }

    void close() {
        for (Runnable release = releases.poll(); release != null; release = releases.poll()) {
            try {
                release.run();
            } catch (RuntimeException e) {
                Log.warn("could not release a resource: " + e);
            }
        }
    }
}
