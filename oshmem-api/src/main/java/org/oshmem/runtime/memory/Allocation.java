package org.oshmem.runtime.memory;

import org.jspecify.annotations.Nullable;
import org.oshmem.MemorySpace;
import org.oshmem.runtime.health.Health;
import org.oshmem.runtime.transport.SymmetricRegion;
import org.oshmem.spi.Words;

/** One allocated block of a heap. An array and its slices share this object, so all of them see when it is freed. */
final class Allocation {
    final Heap heap;
    final SymmetricRegion region;

    /** The block, if it is in host memory. */
    final @Nullable Words words;

    /** The block's heap address: see {@link HeapMap}. */
    final long address;

    /** Where the block starts in its region. */
    final long offset;

    final long bytes;

    /** The alignment that the program asked for, which a realloc keeps. */
    final long alignment;

    /**
     * Counts this heap's allocations from 1, and so is equal on all PEs. It is 0 for an empty block, which a PE may
     * allocate alone.
     */
    final long serial;

    /**
     * The health of the PE that allocated the block, or null once it is freed. One comparison thus checks both that an
     * array is live and that it is the caller's. It is not volatile, so that the JIT can move that check out of a loop.
     */
    @Nullable
    Health owner;

    Allocation(
            Heap heap,
            SymmetricRegion region,
            long address,
            long offset,
            long bytes,
            long alignment,
            long serial,
            Health owner) {
        this.heap = heap;
        this.region = region;
        this.words = region.space() == MemorySpace.HOST ? Words.of(region.segment(), offset) : null;
        this.address = address;
        this.offset = offset;
        this.bytes = bytes;
        this.alignment = alignment;
        this.serial = serial;
        this.owner = owner;
    }

    void markFreed() {
        owner = null;
    }
}
