package org.oshmem.runtime.collective;

import java.util.List;
import java.util.function.Consumer;
import java.util.function.LongSupplier;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.oshmem.MemorySpace;
import org.oshmem.runtime.algorithm.AlgorithmTable;
import org.oshmem.runtime.algorithm.TableTools;
import org.oshmem.runtime.algorithm.TransportProvider;
import org.oshmem.runtime.mca.BaseParams;
import org.oshmem.runtime.mca.Registry;
import org.oshmem.runtime.mca.Rule;
import org.oshmem.runtime.mca.Selection;
import org.oshmem.runtime.monitor.Monitors;
import org.oshmem.runtime.monitor.ObservedTeam;
import org.oshmem.runtime.transport.SymmetricRegion;
import org.oshmem.runtime.transport.Transports;
import org.oshmem.spi.Algorithm;
import org.oshmem.spi.GpuTeam;

/**
 * Builds teams' algorithm tables from the installed components and these rules.
 *
 * @param rules strongest first
 */
public record AlgorithmTables(
        Registry registry,
        List<Rule> rules,
        Transports transports,
        @Nullable Monitors monitors) {
    /** The same, with rules that come before the others. */
    public AlgorithmTables withRules(List<Rule> stronger) {
        return new AlgorithmTables(
                registry, Stream.concat(stronger.stream(), rules.stream()).toList(), transports, monitors);
    }

    /**
     * Inside a collective call on the team.
     *
     * @param scratchOwner takes over each region that is made for the algorithms
     * @param gpuTeam gives an algorithm the GPU, if it asks
     */
    public AlgorithmTable create(
            TeamCore team, MemorySpace space, Consumer<SymmetricRegion> scratchOwner, Supplier<GpuTeam> gpuTeam) {
        LongSupplier stamp = team.call::stamp;
        TableTools.OfTeam shared = new TableTools.OfTeam(
                group -> new Selection(registry, rules, group, space),
                new TransportProvider(transports, team::routerFor, stamp, scratchOwner),
                false,
                stamp,
                null,
                gpuTeam);
        return new AlgorithmTable(
                space,
                new TableTools(
                        team,
                        team.spml,
                        team.waiter,
                        team.control,
                        shared,
                        (choice, algorithm) -> wrap(team, choice, algorithm),
                        (choice, algorithm) ->
                                monitors == null ? algorithm : monitors.credited(observed(team), choice, algorithm)));
    }

    /** Adds what the settings ask for around each call. It is done once, so that what is off costs nothing. */
    private Algorithm wrap(TeamCore team, Selection.Choice choice, Algorithm algorithm) {
        Algorithm checked = !comparesCalls()
                ? algorithm
                : call -> {
                    team.control.compareCalls();
                    algorithm.run(call);
                };
        return monitors == null ? checked : monitors.monitored(observed(team), choice, checked);
    }

    /** Whether the members meet before each call, which a call that goes in steps could not wait for. */
    boolean comparesCalls() {
        return registry.base().get(BaseParams.CHECK);
    }

    private static ObservedTeam observed(TeamCore team) {
        return new ObservedTeam(team, team.id, team.call::number);
    }
}
