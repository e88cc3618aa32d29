package org.oshmem.testkit;

import static java.util.Objects.requireNonNullElse;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.ServiceLoader;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.oshmem.MemorySpace;
import org.oshmem.Shmem;
import org.oshmem.mca.Offer;
import org.oshmem.mca.Settings;
import org.oshmem.spi.Candidate;
import org.oshmem.spi.Group;
import org.oshmem.spi.ScollComponent;
import org.oshmem.testkit.inspect.Inspection;
import org.oshmem.testkit.inspect.StandIn;

/**
 * An algorithm under test: the candidates of one component, name and memory space.
 *
 * @param values those of its parameters that do not keep their defaults
 */
record Target(
        ServiceLoader.Provider<ScollComponent> provider,
        String component,
        String algorithm,
        MemorySpace space,
        SortedMap<String, Integer> values,
        Options options) {
    /** The algorithms that the installed components offer to any of those teams. */
    static List<Target> installed(List<Group> groups, Options options) {
        List<Target> all = new ArrayList<>();
        ServiceLoader.load(ScollComponent.class).stream().forEach(provider -> {
            if (provider.type() == StandIn.class) {
                return; // it may be standing in for another suite's component
            }
            ScollComponent component = provider.get();
            groups.stream()
                    .flatMap(group -> offers(component, group, options))
                    .flatMap(candidate -> Stream.concat(
                                    Stream.of(new TreeMap<String, Integer>()), candidate.variations().stream())
                            .map(values -> new Target(
                                    provider, component.name(), candidate.name(), candidate.space(), values, options)))
                    .distinct()
                    .forEach(all::add);
        });
        return all;
    }

    private static Stream<Candidate> offers(ScollComponent component, Group group, Options options) {
        Offer<List<Candidate>> offer = component.query(group, settings(component.name(), options));
        return offer.isDeclined() ? Stream.empty() : offer.take().stream();
    }

    private static Settings settings(String component, Options options) {
        return options.settings("scoll_" + component + "_");
    }

    List<Candidate> candidates(Group group) {
        return offers(provider.get(), group, options)
                .filter(candidate -> candidate.name().equals(algorithm) && candidate.space() == space)
                .filter(candidate -> values.isEmpty() || candidate.variations().contains(values))
                .map(candidate -> candidate.with(values))
                .toList();
    }

    boolean isOfferedOn(Route route, int pes) {
        return route.suits(space, pes)
                && route.groups(pes).stream()
                        .anyMatch(group -> !candidates(group).isEmpty());
    }

    /**
     * Finds two members of such a team that declare different scratch sizes. The runtime would refuse the team, without
     * a call to blame.
     */
    Optional<AssertionError> unequalScratch(Route route, int pes) {
        List<Candidate> first = candidates(route.group(0, pes));
        for (int member = 1; member < pes; member++) {
            List<Candidate> own = candidates(route.group(member, pes));
            for (int i = 0; own.size() == first.size() && i < own.size(); i++) {
                long expected = first.get(i).scratchBytes(), actual = own.get(i).scratchBytes();
                if (actual != expected) {
                    String method = own.get(i).sharesScratch() ? "withSharedScratch" : "withScratch";
                    return Optional.of(Inspection.unequalScratch(method, 0, expected, member, actual));
                }
            }
        }
        return Optional.empty();
    }

    /**
     * Whether the {@link StandIn} offers it in place of its component. Device algorithms wait on the GPU, out of sight;
     * and a user's own rules name the component itself.
     */
    boolean isInspected() {
        return space == MemorySpace.HOST && !options.parameters().containsKey("scoll_base_rule");
    }

    /** As a job names it, without parameters. */
    String nameInJob() {
        return isInspected() ? StandIn.NAME + "/" + algorithm : fullName();
    }

    /** As it follows {@code use=} in a job's rules. */
    String use() {
        return nameInJob() + valuesAfter(" ");
    }

    private String valuesAfter(String separator) {
        StringBuilder text = new StringBuilder();
        values.forEach(
                (name, value) -> text.append(separator).append(name).append('=').append(value));
        return text.toString();
    }

    /** Runs a job in which the algorithm is inspected, if it can be, and returns why that failed. */
    Optional<Throwable> run(int pes, Map<String, String> defaults, Inspection inspection, Shmem.Program program) {
        if (!isInspected()) {
            return options.run(pes, defaults, program);
        }
        Options replacing = options.with("scoll", listForStandIn());
        return StandIn.during(
                provider, settings(component, options), inspection, () -> replacing.run(pes, defaults, program));
    }

    /** The user's list of components, with the stand-in in the component's place. */
    private String listForStandIn() {
        String list = requireNonNullElse(options.valueOf("scoll"), "").strip();
        if (list.isEmpty()) {
            return "^" + component;
        }
        return list.startsWith("^")
                ? list + "," + component
                : list.replaceAll("(?i)\\b" + component + "\\b", StandIn.NAME);
    }

    /** As users name it. */
    String fullName() {
        return component + "/" + algorithm;
    }

    String subject() {
        return fullName() + valuesAfter(":") + (space == MemorySpace.HOST ? "" : "@" + space);
    }
}
