package org.oshmem.runtime;

import static java.util.Objects.requireNonNull;

import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.oshmem.MemorySpace;
import org.oshmem.Shmem;
import org.oshmem.Team;
import org.oshmem.runtime.mca.Elements;
import org.oshmem.runtime.mca.Registry;
import org.oshmem.runtime.mca.Rule;
import org.oshmem.runtime.mca.Selection;
import org.oshmem.runtime.mca.TeamShape;
import org.oshmem.runtime.team.RuntimeTeam;
import org.oshmem.spi.Collective;
import org.oshmem.spi.Group;

/** What the tools need to time one algorithm against another within one job. */
public final class AlgorithmTrials {
    private final @Nullable RuntimeTeam team;
    private final Group group;
    private final MemorySpace space;
    private final Registry registry;
    private final Selection withoutRules;

    /** Prepares trials on arrays in that memory space. For device arrays, the device must be open already. */
    public AlgorithmTrials(Shmem shmem, MemorySpace space) {
        this(shmem.world(), space);
    }

    /** Prepares trials among the members of that team. */
    public AlgorithmTrials(Team team, MemorySpace space) {
        this((RuntimeTeam) team, ((RuntimeTeam) team).core, ((RuntimeTeam) team).registry(), space);
    }

    /** Prepares trials on a simulated team. */
    public AlgorithmTrials(Registry registry, Group group) {
        this(null, group, registry, MemorySpace.HOST);
    }

    private AlgorithmTrials(@Nullable RuntimeTeam team, Group group, Registry registry, MemorySpace space) {
        this.team = team;
        this.group = group;
        this.space = space;
        this.registry = registry;
        this.withoutRules = new Selection(registry, List.of(), group, space);
    }

    public Registry registry() {
        return registry;
    }

    /**
     * Returns the names of the algorithms that can serve such a call. The first is the one that is used if no rule
     * applies. One with parameters is named again for each combination of the values that are worth trying, as in
     * {@code tree/knomial radix=8}.
     */
    public List<String> offers(Collective collective, long bytes) {
        List<Selection.Choice> offers = withoutRules.offers(collective);
        return Stream.concat(
                        offers.stream()
                                .sorted(Comparator.comparing(
                                        choice -> choice.candidate().isOnRequest())),
                        offers.stream().flatMap(AlgorithmTrials::variationsOf))
                .filter(choice -> isForTypical(choice, bytes))
                .map(Selection.Choice::toString)
                .distinct()
                .toList();
    }

    private static boolean isForTypical(Selection.Choice choice, long bytes) {
        Elements typical = Elements.typicalOf(choice.candidate().collective());
        return Selection.serves(choice, bytes) && choice.candidate().serves(typical.type(), typical.op());
    }

    private static Stream<Selection.Choice> variationsOf(Selection.Choice offer) {
        return offer.candidate().variations().stream()
                .map(values -> new Selection.Choice(
                        offer.component(), offer.priority(), offer.candidate().with(values), values));
    }

    /** A rule with that {@code use=}. Like one that {@code tune} writes, it leaves the team's subgroups to their own. */
    public List<Rule> rules(String use) {
        int hosts = TeamShape.of(group).hosts();
        return registry.parseRules(
                "space=" + space + " pes=" + group.nPes() + " hosts=" + hosts + " use=" + use, "the command line");
    }

    /** Whether {@code use}, as the value of a rule's {@code use=}, names an algorithm that can serve such a call. */
    public boolean serves(String use, Collective collective, long bytes) {
        return new Selection(registry, rules(use), group, space)
                .rows(collective).stream()
                        .anyMatch(row -> row.minBytes() <= bytes && bytes <= row.maxBytes() && row.rule() != null);
    }

    /** Makes a team of the same members, whose only rule has that {@code use=}. Collective. */
    public Team teamUsing(String use) {
        return requireNonNull(team).copyWith(rules(use));
    }
}
