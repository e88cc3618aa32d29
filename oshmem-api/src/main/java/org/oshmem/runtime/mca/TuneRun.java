package org.oshmem.runtime.mca;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * The part of a file that one run of {@code oshmem tune} wrote: its rules, and the settings that they were measured
 * with.
 *
 * @param source the file and line of its heading
 */
record TuneRun(String source, List<Setting> settings) {
    /** Says why some run would not mean what it means alone, if all were used together. */
    static Optional<String> conflictAmong(List<TuneRun> runs) {
        if (runs.size() < 2) {
            return Optional.empty();
        }
        // A setting that is not in the first run is found from the other side, so all pairs need not be compared.
        for (TuneRun run : runs.subList(1, runs.size())) {
            Optional<String> conflict = run.settingUnlike(runs.getFirst());
            if (conflict.isEmpty()) {
                conflict = runs.getFirst().settingUnlike(run);
            }
            if (conflict.isPresent()) {
                return conflict;
            }
        }
        return rivalRules(runs);
    }

    private Optional<String> settingUnlike(TuneRun other) {
        for (Setting setting : settings) {
            if (setting.name().startsWith(Framework.SCOLL.name())
                    && !setting.name().equals(Rule.PARAMETER)) {
                Optional<Setting> theirs = other.settings.stream()
                        .filter(each -> each.name().equals(setting.name()))
                        .findFirst();
                if (theirs.isEmpty() || !theirs.get().text().equals(setting.text())) {
                    return Optional.of("%s is %s in %s, but the run of oshmem tune that starts at %s was measured %s."
                                    .formatted(
                                            setting.name(),
                                            Spelling.quote(setting.text()),
                                            setting.source(),
                                            other.source,
                                            theirs.map(each -> "with " + Spelling.quote(each.text()))
                                                    .orElse("without it"))
                            + " Tune both with the same settings, or give a job only one of them.");
                }
            }
        }
        return Optional.empty();
    }

    private static Optional<String> rivalRules(List<TuneRun> runs) {
        List<Rule> earlier = new ArrayList<>();
        for (TuneRun run : runs) {
            List<Rule> own = run.settings.stream()
                    .filter(setting -> setting.name().equals(Rule.PARAMETER))
                    .flatMap(setting -> Rule.parse(setting).stream())
                    .toList();
            if (earlier.size() + own.size() > Rule.MAX_RULES) {
                break; // the registry refuses so many
            }
            for (Rule rule : own) {
                for (Rule first : earlier) {
                    if (areRivals(first, rule)) {
                        return Optional.of("The rule in %s takes calls from the one in %s, which another run of"
                                        .formatted(
                                                first.setting().source(),
                                                rule.setting().source())
                                + " oshmem tune wrote. Delete one of them, or give the runs different --teams.");
                    }
                }
            }
            earlier.addAll(own);
        }
        return Optional.empty();
    }

    /** Whether some call matches both, and they choose differently. */
    private static boolean areRivals(Rule a, Rule b) {
        Rule.Range pes = a.pes().intersection(b.pes());
        Rule.Range hosts = a.hosts().intersection(b.hosts());
        Rule.Range perHost = a.pesPerHost().intersection(b.pesPerHost());
        return !(a.use().equals(b.use()) && a.parameters().equals(b.parameters()))
                && meet(a.collectives(), b.collectives())
                && meet(a.ops(), b.ops())
                && meet(a.types(), b.types())
                && (a.space() == null || b.space() == null || a.space() == b.space())
                && Stream.of(a.bytes().intersection(b.bytes()), pes, hosts, perHost)
                        .noneMatch(Rule.Range::isEmpty)
                // Besides the fullest host, each has at least one member and at most as many as that.
                && pes.max() - perHost.min() >= hosts.min() - 1
                && pes.min() <= (double) hosts.max() * (double) perHost.max();
    }

    /** An empty list stands for all. */
    private static <T> boolean meet(List<T> a, List<T> b) {
        return a.isEmpty() || b.isEmpty() || !Collections.disjoint(a, b);
    }
}
