package org.oshmem.runtime.collective;

import org.jspecify.annotations.Nullable;
import org.oshmem.ElementType;
import org.oshmem.Op;
import org.oshmem.runtime.memory.AbstractSpan;
import org.oshmem.runtime.transport.SymmetricRegion;
import org.oshmem.spi.Collective;

/** What a {@link Stager} needs of a memory space. Its copies and calls take effect in the order in which it makes them. */
public interface StagingSpace {
    /** Returns the team's staging memory. The first call makes it, in a {@link CollectiveCall#beginSetUp} piece. */
    SymmetricRegion region();

    /** Comes before a call's pieces, whose blocks have at most so many bytes. It may refuse the call by throwing. */
    default void begin(Collective kind, ElementType<?> type, @Nullable Op op, long blockBytes) {}

    /** Comes after a call's last copy. */
    default void end() {}

    /** Copies equally spaced rows between spans of this space. Offsets and strides are in bytes. */
    void copy(
            AbstractSpan<?> dest,
            long destOffset,
            long destStride,
            AbstractSpan<?> source,
            long sourceOffset,
            long sourceStride,
            long rowBytes,
            long rows);

    /** Runs the team's algorithm for the piece that has begun. */
    void run(Collective kind);
}
