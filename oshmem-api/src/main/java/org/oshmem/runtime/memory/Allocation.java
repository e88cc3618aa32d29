package org.oshmem.runtime.memory;

import org.jspecify.annotations.Nullable;
import org.oshmem.runtime.health.Health;
import org.oshmem.runtime.transport.SymmetricRegion;

/** One block of a heap. Its slices share it, so they all see it freed. */
final class Allocation {
    final Heap heap;
    final SymmetricRegion region;

    /** Where the block lies in the heap's own numbering, and in its region. */
    final long address;

    final long offset;
    final long bytes;

    /** Counts this heap's allocations from 1, and so is equal on all PEs. */
    final long serial;

    /** The PE that may use the block; null once freed. It is not volatile, so that a loop tests it once. */
    @Nullable
    Health user;

    Allocation(Heap heap, SymmetricRegion region, long address, long offset, long bytes, long serial, Health user) {
        this.heap = heap;
        this.region = region;
        this.address = address;
        this.offset = offset;
        this.bytes = bytes;
        this.serial = serial;
        this.user = user;
    }

    void markFreed() {
        user = null;
    }
}
