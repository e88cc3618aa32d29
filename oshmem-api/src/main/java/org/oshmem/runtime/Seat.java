package org.oshmem.runtime;

import java.util.Map;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.oshmem.runtime.mca.Registry;
import org.oshmem.spi.Bootstrap;

/** The place of one PE, which outlives its jobs. An init while the seat is taken is a nested one. */
final class Seat {
    final Map<String, String> parameters;

    private volatile @Nullable Bootstrap member;
    private volatile @Nullable Pe pe;

    Seat() {
        this.parameters = Map.of();
    }

    /** A seat in a job of threads. */
    Seat(Bootstrap member, Map<String, String> parameters) {
        this.parameters = parameters;
        this.member = member;
    }

    @Nullable
    Bootstrap member() {
        return member;
    }

    synchronized Pe join(Registry registry, Supplier<Bootstrap> bootstrap) {
        Pe current = pe;
        if (current != null && current.retain(registry)) {
            return current;
        }
        current = Pe.start(registry, bootstrap.get());
        pe = current;
        return current;
    }

    /** The PE that was never closed, if any. */
    @Nullable
    Pe occupant() {
        Pe current = pe;
        return current != null && !current.health().isClosed() ? current : null;
    }

    /** Threads that inherited this seat and outlive the job are on their own again. */
    void vacate() {
        member = null;
        pe = null;
    }
}
