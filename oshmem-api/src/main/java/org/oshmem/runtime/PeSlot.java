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
    final Starter starter;

    private volatile @Nullable Bootstrap member;
    private volatile @Nullable RuntimeShmem pe;

    /** Makes a slot for a PE that the calling thread starts. */
    PeSlot(Map<String, String> parameters) {
        this.parameters = parameters;
        this.starter = new Starter();
    }

    /** Makes the slot for one PE of a job of threads. */
    PeSlot(Bootstrap member, Map<String, String> parameters, Starter starter) {
        this.parameters = parameters;
        this.starter = starter;
        this.member = member;
    }

    /** Null unless this is the slot of a job of threads, and its thread is running. */
    @Nullable
    Bootstrap member() {
        return member;
    }

    /** Returns the PE for a nested init, or null if none is open. */
    @Nullable
    RuntimeShmem nest(Registry registry) {
        RuntimeShmem current = pe;
        return current != null && current.lifecycle.retain(registry) ? current : null;
    }

    /** Starts the PE, unless it is open. */
    synchronized RuntimeShmem join(Registry registry, Supplier<Bootstrap> bootstrap) {
        RuntimeShmem current = nest(registry);
        if (current == null) {
            current = Pe.start(registry, bootstrap.get());
            pe = current;
        }
        return current;
    }

    /** Returns the PE if it has been started and not yet closed, and otherwise null. */
    @Nullable
    RuntimeShmem openPe() {
        RuntimeShmem current = pe;
        return current != null && !current.lifecycle.health.isClosed() ? current : null;
    }

    boolean isOneOfSeveral() {
        Bootstrap own = member;
        return own != null && own.size() > 1;
    }

    boolean isOpen() {
        return openPe() != null;
    }

    /** Empties the slot for good. Threads that inherited it and are still running then belong to no job. */
    void clear() {
        member = null;
        pe = null;
    }
}
