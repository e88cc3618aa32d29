package org.oshmem.runtime.mca;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.oshmem.mca.McaException;
import org.oshmem.runtime.mca.ImaginedOffers.Offered;
import org.oshmem.spi.Candidate;

/** Finds the rules that can decide no call, because they match none or stronger ones take them all. */
record FutileRules(ImaginedOffers offers) {
    /** Returns a warning if a valid rule can decide no call, given the {@code stronger} ones. */
    Optional<String> warningFor(Rule rule, List<Rule> stronger) {
        if (Math.max(rule.hosts().min(), rule.pesPerHost().min()) > rule.pes().max()) {
            return Optional.of(futile(rule, "no team has so few PEs and so many hosts, or PEs on a host"));
        }
        List<Rule> rivals =
                stronger.stream().filter(other -> mayHide(other, rule)).toList();
        boolean isOffered = false;
        String whyNot = "it serves none of the calls that the rule matches";
        for (ImaginedTeam probe : ImaginedOffers.teamsFor(rule)) {
            for (Offered each : rule.covers(TeamShape.of(probe)) ? namedBy(rule, probe) : List.<Offered>of()) {
                isOffered = true;
                Rule.Range served = servedBy(rule, each.candidate());
                if (served != null) {
                    Rule hider = findHider(served, each.candidate(), rivals, probe);
                    if (hider == null) {
                        return Optional.empty();
                    }
                    whyNot = "the rule for " + hider.use() + " in "
                            + hider.setting().source() + " comes first";
                }
            }
        }
        if (!isOffered) {
            return Optional.empty(); // only teams of other shapes may have it
        }
        return Optional.of(futile(rule, whyNot));
    }

    /** Whether one rule matches all the teams and elements that another does, and some of its sizes. */
    private static boolean mayHide(Rule stronger, Rule rule) {
        return stronger.bytes().min() <= rule.bytes().max()
                && rule.bytes().min() <= stronger.bytes().max()
                && stronger.pes().contains(rule.pes())
                && stronger.hosts().contains(rule.hosts())
                && stronger.pesPerHost().contains(rule.pesPerHost())
                && includes(stronger.ops(), rule.ops())
                && includes(stronger.types(), rule.types());
    }

    private static boolean includes(List<String> wider, List<String> narrower) {
        return wider.isEmpty() || (!narrower.isEmpty() && wider.containsAll(narrower));
    }

    /** The candidates that the rule names on that team, with its parameters. */
    private List<Offered> namedBy(Rule rule, ImaginedTeam probe) {
        List<Offered> named = new ArrayList<>();
        for (Registry.Answer<List<Candidate>> answer : offers.to(probe)) {
            for (Candidate each : answer.offer().isDeclined()
                    ? List.<Candidate>of()
                    : answer.offer().take()) {
                if (rule.covers(each.collective(), each.space())
                        && rule.names(answer.component(), each)
                        && rule.fits(each)) {
                    try {
                        named.add(new Offered(answer.component(), rule.apply(answer.component(), each)));
                    } catch (McaException _) {
                        // RuleCheck has found a team that takes the values
                    }
                }
            }
        }
        return named;
    }

    /** The sizes that both the rule and its candidate are for, or null if they have no call in common. */
    private static Rule.@Nullable Range servedBy(Rule rule, Candidate candidate) {
        Rule.Range sizes = rule.bytes().intersection(new Rule.Range(candidate.minBytes(), candidate.maxBytes()));
        boolean sharesElements = (rule.coversAllElements() && candidate.servesAllElements())
                || Elements.allOf(candidate.collective()).stream()
                        .anyMatch(
                                elements -> rule.covers(elements) && candidate.serves(elements.type(), elements.op()));
        return !sizes.isEmpty() && sharesElements ? sizes : null;
    }

    /** Returns one of the rivals if between them they take all those sizes from the candidate. */
    private @Nullable Rule findHider(Rule.Range sizes, Candidate candidate, List<Rule> rivals, ImaginedTeam probe) {
        record Claim(Rule rule, Rule.Range sizes) {}
        List<Claim> claims = new ArrayList<>();
        for (Rule rival : rivals) {
            for (Offered each : rival.covers(candidate.collective(), candidate.space())
                    ? namedBy(rival, probe)
                    : List.<Offered>of()) {
                Candidate other = each.candidate();
                Rule.Range taken = servedBy(rival, other);
                if (taken != null
                        && other.collective() == candidate.collective()
                        && other.space() == candidate.space()
                        && other.servesAllElements()) {
                    claims.add(new Claim(rival, taken));
                }
            }
        }
        claims.sort(Comparator.comparingLong(claim -> claim.sizes().min()));
        long firstFree = sizes.min();
        for (Claim claim : claims) {
            if (claim.sizes().contains(firstFree)) {
                if (claim.sizes().max() >= sizes.max()) {
                    return claim.rule();
                }
                firstFree = claim.sizes().max() + 1;
            }
        }
        return null;
    }

    private static String futile(Rule rule, String why) {
        return "The rule for " + rule.use() + " can never win: " + why + " (set in "
                + rule.setting().source() + ").";
    }
}
