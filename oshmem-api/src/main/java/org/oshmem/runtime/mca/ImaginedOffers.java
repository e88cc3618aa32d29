package org.oshmem.runtime.mca;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.oshmem.spi.Candidate;

/** What the scoll components offer to made-up teams, against which rules are checked before there is a real one. */
final class ImaginedOffers {
    record Offered(String component, Candidate candidate) {}

    private static final int MAX_PROBE_PES = 1024;

    private final Registry registry;
    private final Map<ImaginedTeam, List<Registry.Answer<List<Candidate>>>> answers = new HashMap<>();

    ImaginedOffers(Registry registry) {
        this.registry = registry;
    }

    /**
     * A component may offer an algorithm only for teams of certain shapes, so it is asked about the smallest team that the
     * rule covers and a few typical ones.
     */
    static List<ImaginedTeam> teamsFor(Rule rule) {
        int hosts = Math.clamp(rule.hosts().min(), 1, MAX_PROBE_PES);
        int perHost = Math.clamp(rule.pesPerHost().min(), 1, MAX_PROBE_PES);
        int pes = Math.clamp(Math.max(rule.pes().min(), (long) hosts * perHost), 1, MAX_PROBE_PES);
        ImaginedTeam smallest = new ImaginedTeam(
                pes, Math.clamp(Math.ceilDiv(pes, Math.max(1, rule.pesPerHost().max())), hosts, pes));
        return List.of(
                smallest,
                new ImaginedTeam(2, 1),
                new ImaginedTeam(3, 1),
                new ImaginedTeam(8, 1),
                new ImaginedTeam(8, 2),
                smallest.divided(),
                new ImaginedTeam(8, 1).divided(),
                new ImaginedTeam(16, 4).divided());
    }

    List<Registry.Answer<List<Candidate>>> to(ImaginedTeam team) {
        return answers.computeIfAbsent(
                team, _ -> registry.query(Framework.SCOLL, (component, settings) -> component.query(team, settings)));
    }
}
