package org.oshmem.runtime;

import java.util.concurrent.atomic.AtomicInteger;
import org.oshmem.spi.Backing;

/** A backing that is freed when the last of the PEs that use it lets go. */
final class SharedBacking {
    final Backing backing;
    private final AtomicInteger holders = new AtomicInteger(1);

    SharedBacking(Backing backing) {
        this.backing = backing;
    }

    boolean retain() {
        return holders.getAndUpdate(count -> count == 0 ? 0 : count + 1) != 0;
    }

    void release() {
        if (holders.decrementAndGet() == 0) {
            backing.close();
        }
    }
}
