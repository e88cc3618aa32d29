package org.oshmem.scoll.sm;

import static java.util.Objects.requireNonNull;

import java.lang.foreign.MemorySegment;
import org.oshmem.spi.AlgorithmContext;
import org.oshmem.spi.Region;
import org.oshmem.spi.Spml;

/** The members' mapped memory. */
final class Peers {
    private Peers() {}

    static MemorySegment of(Spml spml, Region region, int pe) {
        return requireNonNull(spml.mapped(region, pe), "the group is mapped");
    }

    /** Each member's scratch memory for one algorithm. */
    static MemorySegment[] scratch(AlgorithmContext context) {
        MemorySegment[] all = new MemorySegment[context.group().nPes()];
        for (int pe = 0; pe < all.length; pe++) {
            all[pe] = of(context.spml(), context.scratch(), pe).asSlice(context.scratchOffset());
        }
        return all;
    }

    /** {@code (pe + step) mod n} for {@code 0 <= step <= n}, without a division. */
    static int ahead(int pe, int step, int n) {
        int sum = pe + step;
        return sum >= n ? sum - n : sum;
    }
}
