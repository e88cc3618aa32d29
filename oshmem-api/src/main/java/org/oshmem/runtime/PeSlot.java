package org.oshmem.runtime;

import java.util.Map;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.oshmem.runtime.mca.Registry;
import org.oshmem.spi.Bootstrap;

/** Holds the PE that a process or a thread currently is. An init while the slot is filled is a nested one. */
final class PeSlot {
    final Map<String, String> parameters;

    private volatile @Nullable Bootstrap member;
    private volatile @Nullable RuntimeShmem pe;

    PeSlot() {
        this.parameters = Map.of();
    }

    /** A slot in a job of threads. */
    PeSlot(Bootstrap member, Map<String, String> parameters) {
        this.parameters = parameters;
        this.member = member;
    }

    @Nullable
    Bootstrap member() {
        return member;
    }

    synchronized RuntimeShmem join(Registry registry, Supplier<Bootstrap> bootstrap) {
        RuntimeShmem current = pe;
        if (current != null && current.lifecycle.retain(registry)) {
            return current;
        }
        current = Pe.start(registry, bootstrap.get());
        pe = current;
        return current;
    }

    /** The PE that was never closed, if any. */
    @Nullable
    RuntimeShmem occupant() {
        RuntimeShmem current = pe;
        return current != null && !current.lifecycle.health.isClosed() ? current : null;
    }

    /** Threads that inherited this slot and outlive the job are on their own again. */
    void vacate() {
        member = null;
        pe = null;
    }
}
