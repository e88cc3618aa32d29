package org.oshmem.runtime.mca;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.oshmem.MemorySpace;
import org.oshmem.mca.McaException;
import org.oshmem.runtime.mca.ImaginedOffers.Offered;
import org.oshmem.spi.Candidate;
import org.oshmem.spi.Collective;

/** Finds the rules that name an algorithm which nothing installed offers. */
final class RuleCheck {
    private final Registry registry;
    private final ImaginedOffers offers;

    RuleCheck(Registry registry, ImaginedOffers offers) {
        this.offers = offers;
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
        for (ImaginedTeam probe : ImaginedOffers.teamsFor(rule)) {
            for (Registry.Answer<List<Candidate>> answer : offers.to(probe)) {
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
        List<Offered> named = offered.stream()
                .filter(each -> rule.names(each.component(), each.candidate()))
                .toList();
        if (!named.isEmpty()) {
            checkParameters(rule, named);
            return Optional.empty();
        }
        if (Collective.all().stream()
                .noneMatch(kind -> rule.covers(kind, Objects.requireNonNullElse(rule.space(), MemorySpace.HOST)))) {
            throw rule.setting().refused("only a reduction or a scan has an op, and a barrier has no type");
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
                .refused(Spelling.quote(rule.use()) + " is not one of " + String.join(", ", names) + suggestion
                        + (isInstalled || !suggestion.isEmpty()
                                ? ""
                                : "; if it is a plugin's, put that on the class path"));
    }

    private static void checkParameters(Rule rule, List<Offered> named) {
        List<Offered> fitting =
                named.stream().filter(each -> rule.fits(each.candidate())).toList();
        if (fitting.isEmpty()) {
            List<String> keys = Stream.concat(
                            named.stream()
                                    .flatMap(each -> each.candidate().parameters().stream())
                                    .map(Candidate.Parameter::name)
                                    .distinct(),
                            Rule.KEYS.stream())
                    .toList();
            String unknown = rule.parameters().keySet().stream()
                    .filter(key -> !keys.contains(key))
                    .findFirst()
                    .orElse(null);
            throw unknown != null
                    ? Rule.notOneOf(unknown, keys, rule.setting())
                    : rule.setting()
                            .refused("no algorithm of " + rule.use() + " has all of "
                                    + rule.parameters().keySet());
        }
        // The smallest team may refuse a value that suits the others.
        McaException refusal = null;
        for (Offered each : fitting) {
            try {
                Candidate _ = rule.apply(each.component(), each.candidate());
                return;
            } catch (McaException e) {
                refusal = e;
            }
        }
        throw requireNonNull(refusal);
    }

    private static String ignored(Rule rule, String why) {
        return "The rule for " + rule.use() + " is ignored: " + why + " (set in "
                + rule.setting().source() + ").";
    }
}
