package org.oshmem.runtime.device;

import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.oshmem.runtime.bootstrap.SetupGather;
import org.oshmem.runtime.transport.SpaceTransports;
import org.oshmem.runtime.transport.SymmetricRegion;
import org.oshmem.spi.Region;
import org.oshmem.spi.Transfer;

/** How kernels reach the PEs that they do not map: the job's {@link Transfer}, if it needs one, and the regions that it knows. */
final class KernelRoute implements SpaceTransports.RegionUser {
    private volatile @Nullable Transfer transfer;

    /** Closes the transfer that it had. */
    void use(@Nullable Transfer next) {
        Transfer old = transfer;
        transfer = next;
        if (old != null) {
            old.close();
        }
    }

    /**
     * Registers a region with the transfer, if there is one, and returns the first member's problem. Collective.
     *
     * @param holders the members that hold the region with this PE
     * @param region null on a member that only takes part
     */
    @Nullable
    String register(SetupGather gather, int[] holders, @Nullable SymmetricRegion region) {
        Transfer own = transfer;
        if (own == null) {
            return null;
        }
        byte[][] handle = {{}};
        String problem = gather.firstProblem(
                region == null ? null : SetupGather.problemOf(() -> handle[0] = own.export(region)));
        if (problem != null) {
            return problem;
        }
        Map<Integer, byte[]> handles = new HashMap<>();
        gather.gatherFrom(holders, handle[0])
                .forEach((member, theirs) -> handles.put(gather.members().worldPe(member), theirs));
        return gather.firstProblem(region == null ? null : SetupGather.problemOf(() -> own.attach(region, handles)));
    }

    @Override
    public void detach(Region region) {
        Transfer own = transfer;
        if (own != null) {
            own.detach(region);
        }
    }

    @Override
    public void close() {
        use(null);
    }
}
