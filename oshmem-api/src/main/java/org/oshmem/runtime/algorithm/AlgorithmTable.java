package org.oshmem.runtime.algorithm;

import static java.util.Objects.requireNonNull;

import java.util.List;
import java.util.function.IntUnaryOperator;
import org.jspecify.annotations.Nullable;
import org.oshmem.ElementType;
import org.oshmem.MemorySpace;
import org.oshmem.Op;
import org.oshmem.mca.McaException;
import org.oshmem.runtime.mca.Elements;
import org.oshmem.runtime.mca.Plan;
import org.oshmem.runtime.mca.Selection;
import org.oshmem.runtime.util.ByteSizes;
import org.oshmem.runtime.util.Kinds;
import org.oshmem.spi.Algorithm;
import org.oshmem.spi.Call;
import org.oshmem.spi.Collective;
import org.oshmem.spi.Subgroup;

/** Finds a team's algorithm for a call in one memory space: by its collective, its size, and perhaps its elements. */
public final class AlgorithmTable {
    /**
     * One row of the table. Rows of a collective are linked in rising order of size.
     *
     * @param instances the algorithm without its wrapper, if it can go in steps
     */
    public record Entry(
            long maxBytes,
            Algorithm algorithm,
            @Nullable Instances instances,
            boolean streamOrdered,
            boolean takesAnySpans,
            @Nullable Entry larger,
            List<Selection.Choice> inLine) {}

    private final TableTools tools;
    private final MemorySpace space;
    private final Selection selection;
    private final TeamAlgorithms algorithms;

    /** By collective: the first row for each of its {@link Elements}, or one for all of them. */
    private final Entry[][] firstEntries = new Entry[Collective.all().size()][];

    /**
     * Collective on the team.
     *
     * @throws McaException on every member, if they chose differently or an algorithm cannot be made
     */
    public AlgorithmTable(MemorySpace space, TableTools tools) {
        this.tools = tools;
        this.space = space;
        this.selection = tools.team().selector().apply(tools.group());
        if (tools.group() instanceof Part) {
            selection.addLastResort();
        }
        this.algorithms = new TeamAlgorithms(space, tools, this);
        Agreement agreement = new Agreement(selection, tools);
        agreement.requireSameOffers();
        if (space != MemorySpace.HOST) {
            agreement.setUp();
        }
        if (!tools.team().isLazy()) {
            make(Collective.in(space));
        }
    }

    /** Collective. */
    private void make(List<Collective> kinds) {
        Plan plan = new Plan(selection, kinds);
        algorithms.make(plan);
        for (Collective collective : kinds) {
            List<List<Selection.Row>> byElements = plan.rowsOf(collective);
            Entry[] firsts = new Entry[byElements.size()];
            for (int i = 0; i < firsts.length; i++) {
                Entry entry = null;
                for (Selection.Row row : byElements.get(i).reversed()) {
                    entry = entry(collective, row, entry, firsts.length > 1);
                }
                firsts[i] = requireNonNull(entry);
            }
            firstEntries[collective.index()] = firsts;
        }
    }

    private Entry entry(Collective collective, Selection.Row row, @Nullable Entry larger, boolean isForSomeElements) {
        if (!row.inLine().isEmpty()) {
            Selection.Choice winner = row.inLine().getFirst();
            return new Entry(
                    row.maxBytes(),
                    tools.wrapper().apply(winner, algorithms.of(winner)),
                    algorithms.instancesOf(winner),
                    winner.candidate().isStreamOrdered(),
                    winner.candidate().takesAnySpans(),
                    larger,
                    row.inLine());
        }
        if (collective == Collective.ALLTOALLV && space == MemorySpace.HOST) {
            // A component that serves a job alone may be older than this kind.
            return new Entry(row.maxBytes(), call -> call.blocks().exchangeAll(), null, false, true, larger, List.of());
        }
        String message = "No scoll component offers " + collective + " for " + space + " arrays"
                + (isForSomeElements ? " of this type and operation" : "")
                + (row.minBytes() == 0 ? "" : " from " + ByteSizes.format(row.minBytes())) + "; declined: "
                + selection.refusals() + ".";
        // A component that serves a job alone may be older than the rooted collectives, which few programs call.
        if (space == MemorySpace.HOST
                && !isForSomeElements
                && (collective == Collective.BROADCAST || !Kinds.isRooted(collective))) {
            throw new McaException(message);
        }
        return new Entry(
                row.maxBytes(),
                _ -> {
                    throw new McaException(message);
                },
                null,
                false,
                false,
                larger,
                List.of());
    }

    /** For a subgroup's call, which may be the first of its kind in a lazy table. */
    Entry makeAndLookUp(Collective collective, Call call) {
        if (firstEntries[collective.index()] == null) {
            make(List.of(collective));
        }
        return lookUp(collective, call);
    }

    /** Calls that go to this table. {@code id} is the same on all members. */
    public Subgroup asSubgroup(IntUnaryOperator teamPeOf, long id) {
        return new RuntimeSubgroup(
                tools,
                teamPeOf,
                id,
                (kind, call) -> makeAndLookUp(kind, call).algorithm().run(call));
    }

    /** For a call that has begun. */
    public Entry lookUp(Collective collective, Call call) {
        Entry[] firsts = firstEntries[collective.index()];
        return firsts.length == 1
                ? forSize(firsts[0], call.bytes())
                : lookUp(collective, call.type(), Kinds.reduces(collective) ? call.op() : null, call.bytes());
    }

    /** {@code op} is null unless it is a reduction. */
    public Entry lookUp(Collective collective, ElementType<?> type, @Nullable Op op, long bytes) {
        Entry[] firsts = firstEntries[collective.index()];
        return forSize(firsts[firsts.length == 1 ? 0 : Elements.indexOf(type, op)], bytes);
    }

    private static Entry forSize(Entry first, long bytes) {
        Entry entry = first;
        while (bytes > entry.maxBytes()) {
            entry = requireNonNull(entry.larger());
        }
        return entry;
    }
}
