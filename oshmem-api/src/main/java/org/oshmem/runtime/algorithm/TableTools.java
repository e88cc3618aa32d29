package org.oshmem.runtime.algorithm;

import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.function.LongSupplier;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;
import org.oshmem.runtime.bootstrap.SetupGather;
import org.oshmem.runtime.mca.Selection;
import org.oshmem.spi.Accumulator;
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
    /** For calls that are not the program's, and that monitors therefore do not see. */
    public static TableTools unwatched(Group group, Spml spml, Waiter waiter, SetupGather control, OfTeam team) {
        return new TableTools(group, spml, waiter, control, team, (_, plain) -> plain, (_, plain) -> plain);
    }

    /**
     * What a team shares with its subgroups.
     *
     * @param selector ranks the offers to a group, in the table's memory space
     * @param isLazy whether a collective's algorithms are made only in its first call, as suits a simulation of one
     * @param stamp gives that of the program's current call
     * @param arithmetic in a simulation, gives what a subgroup's algorithms get in place of each accumulator
     */
    public record OfTeam(
            Function<Group, Selection> selector,
            Provider provider,
            boolean isLazy,
            LongSupplier stamp,
            @Nullable UnaryOperator<Accumulator> arithmetic,
            Supplier<GpuTeam> gpuTeam) {}
}
