package org.oshmem.spi;

import org.jspecify.annotations.Nullable;

/** This PE's part of a block of symmetric memory, which has the same size on every PE. Made by the runtime. */
public interface Region extends Memory {
    /** A small number, unique among this PE's live regions of this space, for use as a table index. */
    int id();

    /** A number that is equal on all PEs that hold the region, and that none of them has for another. */
    default long key() {
        throw new UnsupportedOperationException("only the runtime's regions have keys");
    }

    /** What this PE's part is made of. */
    Backing backing();

    /** A peer's part, if the job's PEs are threads of this JVM. It stays valid until this PE detaches the region. */
    @Nullable
    Backing backingOf(int pe);
}
