package org.oshmem.tools;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.mapping;

import java.io.PrintStream;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.oshmem.MemorySpace;
import org.oshmem.runtime.mca.Elements;
import org.oshmem.runtime.mca.Plan;
import org.oshmem.runtime.mca.Rule;
import org.oshmem.runtime.mca.ScratchLayout;
import org.oshmem.runtime.mca.Selection;
import org.oshmem.runtime.util.ByteSizes;
import org.oshmem.spi.Candidate;
import org.oshmem.spi.Collective;

/** The part of {@code oshmem info} that says which algorithm each call of one team gets, in one memory space. */
final class AlgorithmListing {
    private final Selection selection;
    private final MemorySpace space;
    private final Plan plan;
    private final PrintStream out;

    AlgorithmListing(Selection selection, MemorySpace space, PrintStream out) {
        this.selection = selection;
        this.space = space;
        this.plan = new Plan(selection, Collective.in(space));
        this.out = out;
    }

    /** Calls that get the same algorithms. {@code condition} is empty for most, and otherwise written as in a rule. */
    private record Variant(String condition, List<Selection.Row> rows) {}

    private List<Variant> variantsOf(Collective collective) {
        List<Elements> all = selection.elementsOf(collective);
        Map<List<Selection.Row>, List<Elements>> byRows = new LinkedHashMap<>();
        for (int i = 0; i < all.size(); i++) {
            byRows.computeIfAbsent(plan.rowsOf(collective).get(i), _ -> new ArrayList<>())
                    .add(all.get(i));
        }
        List<Variant> variants = new ArrayList<>();
        byRows.entrySet().stream()
                .sorted(Comparator.comparingInt(each -> -each.getValue().size()))
                .forEach(each ->
                        variants.add(new Variant(variants.isEmpty() ? "" : describe(each.getValue()), each.getKey())));
        return variants;
    }

    private static String describe(List<Elements> some) {
        Map<String, String> typesByOp = some.stream()
                .collect(groupingBy(Elements::opName, LinkedHashMap::new, mapping(Elements::typeName, joining(","))));
        return typesByOp.entrySet().stream()
                .collect(groupingBy(Map.Entry::getValue, LinkedHashMap::new, mapping(Map.Entry::getKey, joining(","))))
                .entrySet()
                .stream()
                .map(each -> (each.getValue().isEmpty() ? "" : "op=" + each.getValue() + " ") + "type=" + each.getKey())
                .collect(joining("; "));
    }

    void printParsable() {
        for (Collective collective : Collective.in(space)) {
            for (Variant variant : variantsOf(collective)) {
                for (Selection.Row row : variant.rows()) {
                    if (!row.inLine().isEmpty()) {
                        String max = row.maxBytes() == Long.MAX_VALUE ? "inf" : Long.toString(row.maxBytes());
                        out.println("algorithm:" + space + ":" + collective + ":" + row.minBytes() + "-" + max + ":"
                                + row.inLine().getFirst()
                                + (variant.condition().isEmpty() ? "" : ":" + variant.condition()));
                    }
                }
            }
        }
        scratchByComponent()
                .forEach((component, bytes) -> out.println("scratch:" + space + ":" + component + ":" + bytes));
    }

    void printReadable() {
        for (Collective collective : Collective.in(space)) {
            for (Variant variant : variantsOf(collective)) {
                if (!variant.condition().isEmpty()) {
                    out.println("  " + collective + " with " + variant.condition());
                }
                for (Selection.Row row : variant.rows()) {
                    if (!row.inLine().isEmpty() || space == MemorySpace.HOST) {
                        out.println(readableRow(variant.condition().isEmpty() ? collective.toString() : "", row));
                    }
                }
            }
            List<Selection.Choice> offers = selection.offers(collective);
            printIfAny(
                    "by rule only",
                    offers.stream()
                            .filter(choice -> choice.candidate().isOnRequest())
                            .map(AlgorithmListing::withSizes)
                            .toList());
            printIfAny(
                    "parameters",
                    offers.stream()
                            .flatMap(choice ->
                                    choice.candidate().parameters().stream().map(each -> describe(choice, each)))
                            .toList());
        }
        String scratch = scratchByComponent().entrySet().stream()
                .map(each -> each.getKey() + " " + ByteSizes.format(each.getValue()))
                .collect(joining(", "));
        if (!scratch.isEmpty()) {
            out.println("  scratch memory on each member: " + scratch);
        }
        selection.refusals().forEach(refusal -> out.println("  declined by " + refusal));
    }

    private void printIfAny(String label, List<String> items) {
        if (!items.isEmpty()) {
            out.println("  %-14s %-14s %s".formatted("", label, String.join(", ", items)));
        }
    }

    /** What the algorithms that win some call take when the team is made. */
    private Map<String, Long> scratchByComponent() {
        Map<String, Long> bytes = new LinkedHashMap<>();
        ScratchLayout onGpu = new ScratchLayout();
        ScratchLayout onHost = new ScratchLayout();
        for (Selection.Choice choice : plan.winners()) {
            ScratchLayout layout = choice.candidate().isStreamOrdered() ? onGpu : onHost;
            long before = layout.end();
            long _ = layout.place(choice);
            bytes.merge(choice.component(), layout.end() - before, Long::sum);
        }
        return bytes;
    }

    private static String describe(Selection.Choice choice, Candidate.Parameter parameter) {
        return choice + " " + parameter.name() + "=" + parameter.byDefault() + " (tune tries "
                + parameter.worthTrying().stream().map(String::valueOf).collect(joining(" ")) + ")";
    }

    private static String withSizes(Selection.Choice choice) {
        long max = choice.candidate().maxBytes();
        return choice + (max == Long.MAX_VALUE ? "" : " up to " + ByteSizes.format(max));
    }

    private static String readableRow(String name, Selection.Row row) {
        String sizes = row.maxBytes() != Long.MAX_VALUE
                ? "up to " + ByteSizes.format(row.maxBytes())
                : row.minBytes() == 0 ? "any size" : "above";
        List<String> inLine = row.inLine().stream()
                .map(choice -> choice + " (" + choice.priority() + ")")
                .toList();
        String winner = inLine.isEmpty() ? "none" : inLine.getFirst();
        Rule rule = row.rule();
        String losers = (rule == null ? "" : "by the rule in " + rule.setting().source() + " ")
                + (inLine.size() > 1 ? "ahead of " + String.join(", ", inLine.subList(1, inLine.size())) : "");
        return "  %-14s %-14s %-22s %s"
                .formatted(row.minBytes() == 0 ? name : "", sizes, winner, losers)
                .stripTrailing();
    }
}
