package org.oshmem.runtime;

import java.util.Map;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.oshmem.runtime.mca.Registry;
import org.oshmem.spi.Bootstrap;

/**
 * Holds the PE that a process or a thread is running. An init while that PE is open is a nested one, and returns the
 * same PE.
 */
final class PeSlot {
    final Map<String, String> parameters;

    private volatile @Nullable Bootstrap member;
    private volatile @Nullable RuntimeShmem pe;

    PeSlot() {
        this.parameters = Map.of();
    }

    /** Makes the slot for one PE of a job of threads. */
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

    /** Returns the PE if it has been started and not yet closed, and otherwise null. */
    @Nullable
    RuntimeShmem openPe() {
        RuntimeShmem current = pe;
        return current != null && !current.lifecycle.health.isClosed() ? current : null;
    }

    /**
     * Empties the slot when the PE's thread ends. Threads that inherited it and are still running then belong to no
     * job.
     */
    void clear() {
        member = null;
        pe = null;
    }
}
