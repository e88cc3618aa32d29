package org.oshmem.scoll.sm;

import static java.util.Objects.requireNonNull;

import java.lang.foreign.MemorySegment;
import org.oshmem.spi.AlgorithmContext;
import org.oshmem.spi.Region;
import org.oshmem.spi.Spml;
import org.oshmem.spi.Words;

/** The members' mapped memory. */
final class Peers {
    private Peers() {}

    static MemorySegment of(Spml spml, Region region, int pe) {
        return requireNonNull(spml.mapped(region, pe), "the group is mapped");
    }

    /** A member's scratch memory for one algorithm, from so many bytes into it. */
    static Words scratch(AlgorithmContext context, int pe, long offset) {
        return Words.of(of(context.spml(), context.scratch(), pe), context.scratchOffset() + offset);
    }

    /** The next member round the ring, without a division. */
    static int next(int pe, int n) {
        return pe + 1 == n ? 0 : pe + 1;
    }
}
