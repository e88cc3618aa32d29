package org.oshmem.runtime.bootstrap;

import java.util.concurrent.atomic.AtomicInteger;
import org.oshmem.spi.Backing;

/** A backing that is freed when the last of the PEs that use it lets go. */
public final class SharedBacking {
    public final Backing backing;
    private final AtomicInteger holders = new AtomicInteger(1);

    public SharedBacking(Backing backing) {
        this.backing = backing;
    }

    public boolean retain() {
        return holders.getAndUpdate(count -> count == 0 ? 0 : count + 1) != 0;
    }

    public void release() {
        if (holders.decrementAndGet() == 0) {
            backing.close();
        }
    }
}
