package org.oshmem.runtime;

import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import org.oshmem.MemorySpace;
import org.oshmem.runtime.mca.Framework;
import org.oshmem.runtime.mca.Registry;
import org.oshmem.spi.Candidate;
import org.oshmem.spi.Collective;
import org.oshmem.spi.Group;

/** The offers of the scoll components for one team and memory space, folded into an order of preference. */
public final class Selection {
    /** A candidate and who offered it. */
    public record Choice(String component, int priority, Candidate candidate) {
        @Override
        public String toString() {
            return component + "/" + candidate.name();
        }
    }

    /** Who serves the sizes from {@code minBytes} to {@code maxBytes}: the first of {@code inLine}, if there is one. */
    public record Row(long minBytes, long maxBytes, List<Choice> inLine) {}

    private final List<Choice> choices = new ArrayList<>();
    private final List<String> refusals = new ArrayList<>();

    public Selection(Registry registry, Group group, MemorySpace space) {
        for (Registry.Answer<List<Candidate>> answer :
                registry.query(Framework.SCOLL, (component, settings) -> component.query(group, settings))) {
            if (answer.offer().isDeclined()) {
                refusals.add(answer.toString());
                continue;
            }
            for (Candidate candidate : answer.offer().take()) {
                if (candidate.space() == space) {
                    choices.add(new Choice(answer.component(), answer.offer().priority(), candidate));
                }
            }
        }
    }

    /** Every candidate, best first. */
    List<Choice> choices() {
        return choices;
    }

    /** The components that declined, each with its reason. */
    public List<String> refusals() {
        return refusals;
    }

    /** Rows that cover all sizes, in rising order. */
    public List<Row> rows(Collective collective) {
        List<Choice> offered = new ArrayList<>();
        TreeSet<Long> ends = new TreeSet<>(Set.of(Long.MAX_VALUE));
        for (Choice choice : choices) {
            if (choice.candidate().collective() == collective) {
                offered.add(choice);
                ends.add(choice.candidate().minBytes() - 1);
                ends.add(choice.candidate().maxBytes());
            }
        }
        List<Row> rows = new ArrayList<>();
        long min = 0;
        for (long max : ends.tailSet(0L)) {
            List<Choice> inLine = new ArrayList<>();
            for (Choice choice : offered) {
                if (choice.candidate().minBytes() <= min
                        && max <= choice.candidate().maxBytes()) {
                    inLine.add(choice);
                }
            }
            rows.add(new Row(min, max, inLine));
            min = max + 1;
        }
        return rows;
    }

    /** Equal on two members if they chose alike. */
    long fingerprint() {
        long hash = 0;
        for (Choice choice : choices) {
            Candidate candidate = choice.candidate();
            hash = Hash.of(
                    Hash.of(hash, choice.toString().hashCode()),
                    candidate.collective().index());
            hash = Hash.of(
                    Hash.of(Hash.of(hash, candidate.minBytes()), candidate.maxBytes()), candidate.scratchBytes());
        }
        return hash;
    }
}
