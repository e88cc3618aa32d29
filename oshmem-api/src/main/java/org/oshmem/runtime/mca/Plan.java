package org.oshmem.runtime.mca;

import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.oshmem.spi.Collective;

/** A {@link Selection}, worked out for every call of some kinds. */
public final class Plan {
    private final List<List<List<Selection.Row>>> rows =
            new ArrayList<>(Collections.nCopies(Collective.all().size(), List.of()));
    private final List<Selection.Choice> winners;
    private final List<Selection.Choice> fallbacks = new ArrayList<>();

    public Plan(Selection selection, List<Collective> kinds) {
        Set<Selection.Choice> first = new HashSet<>();
        Set<Selection.Choice> inLine = new HashSet<>();
        for (Collective collective : kinds) {
            List<List<Selection.Row>> byElements = new ArrayList<>();
            for (Elements elements : selection.elementsOf(collective)) {
                byElements.add(selection.rows(collective, elements));
                for (Selection.Row row : byElements.getLast()) {
                    inLine.addAll(row.inLine());
                    if (!row.inLine().isEmpty()) {
                        first.add(row.inLine().getFirst());
                    }
                }
            }
            rows.set(collective.index(), byElements);
        }
        winners = new ArrayList<>();
        for (Selection.Choice choice : selection.choices()) {
            if (inLine.contains(choice)) {
                (first.contains(choice) ? winners : fallbacks).add(choice);
            }
        }
    }

    /** The rows for each of {@link Selection#elementsOf} that collective. */
    public List<List<Selection.Row>> rowsOf(Collective collective) {
        return rows.get(collective.index());
    }

    /** The choices that some call goes to, by priority. */
    public List<Selection.Choice> winners() {
        return winners;
    }

    /** The others, which get a call only if a winner passes it on. */
    public List<Selection.Choice> fallbacks() {
        return fallbacks;
    }
}
