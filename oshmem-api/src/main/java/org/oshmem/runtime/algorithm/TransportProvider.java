package org.oshmem.runtime.algorithm;

import static java.util.Objects.requireNonNull;

import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;
import org.oshmem.MemorySpace;
import org.oshmem.runtime.bootstrap.SetupGather;
import org.oshmem.runtime.transport.SymmetricRegion;
import org.oshmem.runtime.transport.Transports;
import org.oshmem.runtime.util.ByteSizes;
import org.oshmem.runtime.util.Members;
import org.oshmem.spi.Region;
import org.oshmem.spi.Spml;
import org.oshmem.spi.Waiter;

/**
 * The provider of a real team.
 *
 * @param router gives the operations that take those members' numbers
 * @param stamp gives that of the team's current call
 * @param owner takes each region, and frees it with the team
 */
public record TransportProvider(
        Transports transports, Function<Members, Spml> router, LongSupplier stamp, Consumer<SymmetricRegion> owner)
        implements Provider {
    @Override
    public Region createRegion(SetupGather gather, MemorySpace space, long bytes) {
        SymmetricRegion region = transports.get(space).createRegion(gather, bytes);
        owner.accept(region);
        return region;
    }

    @Override
    public @Nullable Connection connect(SetupGather gather, int[] chosen, long id, Waiter waiter) {
        long bytes = ByteSizes.roundUp(TeamControl.bytes(chosen.length), ByteSizes.PAGE);
        SymmetricRegion region = transports.get(MemorySpace.HOST).createRegion(gather, chosen, bytes, ByteSizes.PAGE);
        if (region == null) {
            return null;
        }
        owner.accept(region);
        Members members = requireNonNull(gather.members().select(chosen));
        Spml spml = router.apply(members);
        return new Connection(new TeamControl(members, id, region, spml, stamp, waiter), spml, region.isMappedByAll);
    }
}
