package org.oshmem.runtime.bootstrap;

import java.util.concurrent.atomic.AtomicInteger;
import org.oshmem.spi.Backing;

/**
 * The memory of a region, with a reference count. When PEs are threads they use each other's memory directly, so it
 * must not be freed until the last of them has released it.
 */
public final class SharedBacking {
    public final Backing backing;
    private final AtomicInteger references = new AtomicInteger(1);

    public SharedBacking(Backing backing) {
        this.backing = backing;
    }

    /** Adds a reference. Returns false if the memory has been freed already. */
    public boolean retain() {
        return references.getAndUpdate(count -> count == 0 ? 0 : count + 1) != 0;
    }

    public void release() {
        if (references.decrementAndGet() == 0) {
            backing.close();
        }
    }
}
