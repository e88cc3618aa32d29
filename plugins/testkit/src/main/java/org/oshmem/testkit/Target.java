package org.oshmem.testkit;

import java.util.ArrayList;
import java.util.List;
import java.util.ServiceLoader;
import java.util.stream.Stream;
import org.oshmem.MemorySpace;
import org.oshmem.mca.Offer;
import org.oshmem.spi.Candidate;
import org.oshmem.spi.Group;
import org.oshmem.spi.ScollComponent;

/** An algorithm under test: the candidates of one component, name and memory space. */
record Target(
        ServiceLoader.Provider<ScollComponent> provider,
        String component,
        String algorithm,
        MemorySpace space,
        Options options) {
    /** The algorithms that the installed components offer to any of those teams. */
    static List<Target> installed(List<Group> groups, Options options) {
        List<Target> all = new ArrayList<>();
        ServiceLoader.load(ScollComponent.class).stream().forEach(provider -> {
            ScollComponent component = provider.get();

            groups.stream()
                    .flatMap(group -> offers(component, group, options))
                    .map(candidate ->
                            new Target(provider, component.name(), candidate.name(), candidate.space(), options))
                    .distinct()
                    .forEach(all::add);
        });
        return all;
    }

    private static Stream<Candidate> offers(ScollComponent component, Group group, Options options) {
        Offer<List<Candidate>> offer = component.query(group, options.settings("scoll_" + component.name() + "_"));
        return offer.isDeclined() ? Stream.empty() : offer.take().stream();
    }

    List<Candidate> candidates(Group group) {
        return offers(provider.get(), group, options)
                .filter(candidate -> candidate.name().equals(algorithm) && candidate.space() == space)
                .toList();
    }

    boolean isOfferedOn(Route route, int pes) {
        return route.suits(space, pes)
                && route.groups(pes).stream()
                        .anyMatch(group -> !candidates(group).isEmpty());
    }

    /** As rules and monitors name it. */
    String fullName() {
        return component + "/" + algorithm;
    }

    String subject() {
        return fullName() + (space == MemorySpace.HOST ? "" : "@" + space);
    }
}
