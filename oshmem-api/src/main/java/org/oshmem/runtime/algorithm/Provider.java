package org.oshmem.runtime.algorithm;

import org.jspecify.annotations.Nullable;
import org.oshmem.MemorySpace;
import org.oshmem.runtime.bootstrap.SetupGather;
import org.oshmem.spi.Region;
import org.oshmem.spi.Spml;
import org.oshmem.spi.Waiter;

/** Where a team's algorithms get memory and subgroups from: the job's transports, or a simulation. Both last as long as the team. */
public interface Provider {
    /** How a subgroup's members reach each other. */
    record Connection(SetupGather control, Spml spml, boolean isMapped) {}

    /** Collective on the gather. */
    Region createRegion(SetupGather gather, MemorySpace space, long bytes);

    /**
     * Collective on the gather, whose members may form several subgroups.
     *
     * @param chosen those in this PE's; if there are none, it returns null
     * @param id the same on all members of the gather, and new
     * @param waiter takes the subgroup's numbers
     */
    @Nullable
    Connection connect(SetupGather gather, int[] chosen, long id, Waiter waiter);
}
