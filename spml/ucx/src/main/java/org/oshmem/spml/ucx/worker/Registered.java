package org.oshmem.spml.ucx.worker;

import java.lang.foreign.MemorySegment;
import java.util.concurrent.atomic.AtomicInteger;

/** A region that this PE has registered with UCX. */
public final class Registered {
    final MemorySegment memory;
    final long handle;
    /** What a peer needs to access it: its address, then UCX's packed remote key. */
    public final byte[] key;

    /** The answers to peers that UCX is sending straight from the region. */
    private final AtomicInteger loans = new AtomicInteger();

    private volatile boolean isOpen = true;

    Registered(MemorySegment memory, long handle, byte[] key) {
        this.memory = memory;
        this.handle = handle;
        this.key = key;
    }

    /** Whether UCX may still be given its address. Ask under a worker's lock. */
    public boolean isOpen() {
        return isOpen;
    }

    public void close() {
        isOpen = false;
    }

    /** Counts an answer that is sent in place, and returns what to run once UCX has sent it. */
    Runnable lend() {
        loans.incrementAndGet();
        return loans::decrementAndGet;
    }

    public boolean isLent() {
        return loans.get() > 0;
    }
}
