package org.oshmem.runtime.algorithm;

import java.util.function.BiFunction;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.LongSupplier;
import java.util.function.Supplier;
import org.oshmem.runtime.bootstrap.SetupGather;
import org.oshmem.runtime.mca.Selection;
import org.oshmem.runtime.transport.SymmetricRegion;
import org.oshmem.runtime.transport.Transports;
import org.oshmem.runtime.util.Members;
import org.oshmem.spi.Algorithm;
import org.oshmem.spi.GpuTeam;
import org.oshmem.spi.Group;
import org.oshmem.spi.Spml;
import org.oshmem.spi.Waiter;

/**
 * What an {@link AlgorithmTable} needs in order to make the algorithms of a team or a subgroup.
 *
 * @param wrapper adds checks and monitoring around a call's algorithm
 * @param fallbackWrapper the same for one to which that passes the call
 */
public record TableTools(
        Group group,
        Spml spml,
        Waiter waiter,
        SetupGather control,
        OfTeam team,
        BiFunction<Selection.Choice, Algorithm, Algorithm> wrapper,
        BiFunction<Selection.Choice, Algorithm, Algorithm> fallbackWrapper) {
    /**
     * What a team shares with its subgroups.
     *
     * @param selector ranks the offers to a group, in the table's memory space
     * @param router gives the operations that take those members' numbers
     * @param stamp gives that of the program's current call
     * @param scratchOwner takes each region, and frees it with the team
     */
    public record OfTeam(
            Function<Group, Selection> selector,
            Function<Members, Spml> router,
            LongSupplier stamp,
            Transports transports,
            Consumer<SymmetricRegion> scratchOwner,
            Supplier<GpuTeam> gpuTeam) {}
}
