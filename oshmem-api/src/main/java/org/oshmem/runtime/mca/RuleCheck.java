package org.oshmem.runtime.mca;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.oshmem.mca.McaException;
import org.oshmem.spi.Candidate;

/** Finds the rules that name an algorithm which nothing installed offers. */
final class RuleCheck {
    private record Offered(String component, Candidate candidate) {}

    private static final int MAX_PROBE_PES = 1024;

    private final Registry registry;
    private final Map<ImaginedTeam, List<Registry.Answer<List<Candidate>>>> answers = new HashMap<>();

    RuleCheck(Registry registry) {
        this.registry = registry;
    }

    /**
     * Returns nothing if some component offers the rule's algorithm. Returns a warning if the rule has no effect here,
     * but could have on another machine or in another job.
     *
     * @throws McaException if the rule can only be a mistake
     */
    Optional<String> validate(Rule rule) {
        List<Offered> offered = new ArrayList<>();
        Map<String, String> declined = new TreeMap<>();
        // A component may offer an algorithm only for teams of certain shapes, so ask about the smallest team that the
        // rule covers and a few typical ones.
        int rulePes = Math.clamp(rule.pes().min(), 1, MAX_PROBE_PES);
        for (ImaginedTeam probe : List.of(
                new ImaginedTeam(rulePes, Math.clamp(rule.hosts().min(), 1, rulePes)),
                new ImaginedTeam(2, 1),
                new ImaginedTeam(3, 1),
                new ImaginedTeam(8, 1),
                new ImaginedTeam(8, 2))) {
            for (Registry.Answer<List<Candidate>> answer : answers.computeIfAbsent(probe, this::ask)) {
                if (answer.offer().isDeclined()) {
                    declined.putIfAbsent(answer.component(), answer.offer().reason());
                } else {
                    answer.offer().take().forEach(candidate -> offered.add(new Offered(answer.component(), candidate)));
                }
            }
        }
        offered.forEach(each -> declined.remove(each.component()));
        offered.removeIf(each ->
                !rule.covers(each.candidate().collective(), each.candidate().space()));
        if (offered.stream().anyMatch(each -> rule.names(each.component(), each.candidate()))) {
            return Optional.empty();
        }
        String component = rule.use().split("/", 2)[0];
        if (declined.containsKey(component)) {
            return Optional.of(ignored(rule, component + " declines: " + declined.get(component)));
        }
        List<String> names = offered.stream()
                .map(each -> each.component() + "/" + each.candidate().name())
                .distinct()
                .toList();
        List<String> parts = names.stream()
                .flatMap(name -> Stream.concat(Stream.of(name), Stream.of(name.split("/", 2))))
                .toList();
        String suggestion = Spelling.suggestion(rule.use(), parts);
        boolean isInstalled = registry.components(Framework.SCOLL).stream()
                .anyMatch(installed -> installed.name().equals(component));
        if (rule.setting().origin().appliesToEveryJob() && !isInstalled) {
            return Optional.of(ignored(rule, "nothing installed offers it" + suggestion));
        }
        throw rule.setting()
                .refused(Spelling.quote(rule.use()) + " is not one of " + String.join(", ", names) + suggestion);
    }

    private List<Registry.Answer<List<Candidate>>> ask(ImaginedTeam probe) {
        return registry.query(Framework.SCOLL, (component, settings) -> component.query(probe, settings));
    }

    private static String ignored(Rule rule, String why) {
        return "The rule for " + rule.use() + " is ignored: " + why + " (set in "
                + rule.setting().source() + ").";
    }
}
