package org.oshmem.runtime.mca;

import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;
import org.oshmem.MemorySpace;
import org.oshmem.mca.Offer;
import org.oshmem.runtime.util.Hash;
import org.oshmem.spi.Candidate;
import org.oshmem.spi.Collective;
import org.oshmem.spi.Group;
import org.oshmem.spi.ScollComponent;

/**
 * Decides which algorithm serves each collective and size, for one team and memory space. It orders the scoll
 * components' candidates by priority, and lets the user's rules move one to the front.
 */
public final class Selection {
    /**
     * A candidate, with the component that offered it and that component's priority. Choices are compared by identity,
     * because the first use of a record's own {@code equals} or {@code hashCode} would slow down start-up.
     */
    public record Choice(String component, int priority, Candidate candidate, Map<String, Integer> parameters) {
        /** A choice as its component offers it, with the default of any parameter. */
        public Choice(String component, int priority, Candidate candidate) {
            this(component, priority, candidate, Map.of());
        }

        @Override
        public boolean equals(@Nullable Object other) {
            return this == other;
        }

        @Override
        public int hashCode() {
            return System.identityHashCode(this);
        }

        @Override
        public String toString() {
            return component + "/" + candidate.name() + (parameters.isEmpty() ? "" : Rule.describe(parameters));
        }
    }

    /**
     * The algorithms for calls of {@code minBytes} to {@code maxBytes}, both included.
     *
     * @param inLine the algorithms in order of preference: the first serves the calls, and the rest are its
     *     fallbacks. It is empty if nothing is offered for these sizes.
     * @param rule the rule that chose the first, or null if it won by its priority
     */
    public record Row(
            long minBytes,
            long maxBytes,
            List<Choice> inLine,
            @Nullable Rule rule) {}

    private static final String LAST_RESORT = "basic";

    private final Registry registry;
    private final Group group;
    private final MemorySpace space;
    private final List<Rule> rules;
    private final List<Choice> choices = new ArrayList<>();
    private final List<Choice> offers = new ArrayList<>();
    private final List<String> refusals = new ArrayList<>();

    public Selection(Registry registry, List<Rule> allRules, Group group, MemorySpace space) {
        this.registry = registry;
        this.group = group;
        this.space = space;
        this.rules = allRules.isEmpty() ? allRules : forTeam(allRules, group);
        for (Registry.Answer<List<Candidate>> answer : registry.query(
                Framework.SCOLL,
                (component, settings) -> component.serves(space)
                        ? component.query(group, settings)
                        : Offer.decline("it serves no " + space + " arrays"))) {
            if (answer.offer().isDeclined()) {
                refusals.add(answer.toString());
                continue;
            }
            for (Candidate candidate : answer.offer().take()) {
                if (candidate.space() == space) {
                    offers.add(new Choice(answer.component(), answer.offer().priority(), candidate));
                    if (!candidate.isOnRequest() || isRequested(offers.getLast())) {
                        choices.add(offers.getLast());
                    }
                    if (!candidate.parameters().isEmpty()) {
                        addWithRulesParameters(offers.getLast());
                    }
                }
            }
        }
    }

    /**
     * Puts the portable algorithms last in line, even if the user's list leaves them out. A subgroup needs that, because the
     * listed components may serve neither a group of its shape nor each kind of call that an algorithm makes on it.
     */
    public void addLastResort() {
        for (ScollComponent component : registry.components(Framework.SCOLL)) {
            if (component.name().equals(LAST_RESORT) && !registry.allows(Framework.SCOLL, component)) {
                Offer<List<Candidate>> offer = component.query(group, registry.settings(Framework.SCOLL, component));
                for (Candidate candidate : offer.take()) {
                    if (candidate.space() == space && !candidate.isOnRequest()) {
                        choices.add(new Choice(LAST_RESORT, offer.priority(), candidate));
                    }
                }
            }
        }
    }

    private void addWithRulesParameters(Choice offer) {
        Set<Map<String, Integer>> added = new HashSet<>();
        for (Rule rule : rules) {
            if (!rule.parameters().isEmpty()
                    && rule.covers(offer.candidate().collective(), space)
                    && rule.names(offer.component(), offer.candidate())
                    && rule.fits(offer.candidate())
                    && added.add(rule.parameters())) {
                choices.add(new Choice(
                        offer.component(),
                        offer.priority(),
                        rule.apply(offer.component(), offer.candidate()),
                        rule.parameters()));
            }
        }
    }

    private static List<Rule> forTeam(List<Rule> rules, Group group) {
        TeamShape shape = TeamShape.of(group);
        return rules.stream().filter(rule -> rule.covers(shape)).toList();
    }

    private boolean isRequested(Choice choice) {
        return rules.stream()
                .anyMatch(rule -> rule.covers(choice.candidate().collective(), space) && asksFor(rule, choice));
    }

    private static boolean asksFor(Rule rule, Choice choice) {
        return rule.names(choice.component(), choice.candidate())
                && rule.parameters().equals(choice.parameters());
    }

    /**
     * Returns the candidates that the team may use, by priority. That leaves out those that are offered only on request,
     * unless a rule names them, and adds one for each set of parameters that a rule gives.
     */
    public List<Choice> choices() {
        return choices;
    }

    /** Drops the choices that have that step of setting up, which has failed. Returns one that a rule names, if any. */
    public @Nullable Choice withdraw(Candidate.SetUp step, String reason) {
        List<Choice> dropped = choices.stream()
                .filter(choice -> choice.candidate().setUp() == step)
                .toList();
        refusals.add(dropped.getFirst() + ": " + reason);
        choices.removeAll(dropped);
        return dropped.stream().filter(this::isRequested).findFirst().orElse(null);
    }

    /** Returns every candidate for a collective, by priority, including those on request that no rule names. */
    public List<Choice> offers(Collective collective) {
        return offers.stream()
                .filter(choice -> choice.candidate().collective() == collective)
                .toList();
    }

    /** The components that declined, each with its reason. */
    public List<String> refusals() {
        return refusals;
    }

    /** Whether the algorithm for that collective can depend on a call's type or operation. */
    public boolean dependsOnElements(Collective collective) {
        for (Choice choice : choices) {
            if (choice.candidate().collective() == collective
                    && !choice.candidate().servesAllElements()) {
                return true;
            }
        }
        for (Rule rule : rules) {
            if (!rule.coversAllElements() && rule.covers(collective, space)) {
                return true;
            }
        }
        return false;
    }

    /** The elements for which {@link #rows} must be asked: all of them, or one that stands for all. */
    public List<Elements> elementsOf(Collective collective) {
        return dependsOnElements(collective) ? Elements.allOf(collective) : List.of(Elements.typicalOf(collective));
    }

    /** The {@link #rows} for {@linkplain Elements#typicalOf typical} elements. */
    public List<Row> rows(Collective collective) {
        return rows(collective, Elements.typicalOf(collective));
    }

    /** Rows that cover all sizes, in rising order. */
    public List<Row> rows(Collective collective, Elements elements) {
        List<Choice> offered = new ArrayList<>();
        TreeSet<Long> ends = new TreeSet<>(Set.of(Long.MAX_VALUE));
        for (Choice choice : choices) {
            if (choice.candidate().collective() == collective
                    && choice.candidate().serves(elements.type(), elements.op())) {
                offered.add(choice);
                ends.add(choice.candidate().minBytes() - 1);
                ends.add(choice.candidate().maxBytes());
            }
        }
        List<Rule> applicableRules = new ArrayList<>();
        for (Rule rule : rules) {
            if (rule.covers(collective, space) && rule.covers(elements)) {
                applicableRules.add(rule);
                ends.add(rule.bytes().min() - 1);
                ends.add(rule.bytes().max());
            }
        }
        List<Row> rows = new ArrayList<>();
        long min = 0;
        for (long max : ends.tailSet(0L)) {
            Row row = row(min, max, offered, applicableRules);
            if (!rows.isEmpty()
                    && rows.getLast().rule() == row.rule()
                    && rows.getLast().inLine().equals(row.inLine())) {
                row = new Row(rows.removeLast().minBytes(), max, row.inLine(), row.rule());
            }
            rows.add(row);
            min = max + 1;
        }
        return rows;
    }

    private static Row row(long min, long max, List<Choice> offered, List<Rule> applicableRules) {
        List<Choice> inLine = new ArrayList<>();
        Choice requested = null;
        Rule decidingRule = null;
        for (int i = 0; requested == null && i < applicableRules.size(); i++) {
            for (Choice choice : offered) {
                Rule rule = applicableRules.get(i);
                if (rule.bytes().contains(min) && serves(choice, min) && asksFor(rule, choice)) {
                    inLine.add(choice);
                    requested = choice;
                    decidingRule = rule;
                    break;
                }
            }
        }
        for (Choice choice : offered) {
            if (choice != requested
                    && serves(choice, min)
                    && !choice.candidate().isOnRequest()
                    && choice.parameters().isEmpty()) {
                inLine.add(choice);
            }
        }
        return new Row(min, max, inLine, decidingRule);
    }

    public static boolean serves(Choice choice, long bytes) {
        return choice.candidate().minBytes() <= bytes
                && bytes <= choice.candidate().maxBytes();
    }

    /**
     * Returns a hash of the choices, with which members check that they were offered the same algorithms. It leaves out
     * the rules, which were compared at start-up, and the sizes of scratch memory, which are compared by themselves.
     */
    public long fingerprint() {
        long hash = 0;
        for (Choice choice : choices) {
            Candidate candidate = choice.candidate();
            hash = Hash.of(
                    Hash.of(hash, choice.toString().hashCode()),
                    candidate.collective().index());
            hash = Hash.of(
                    Hash.of(Hash.of(hash, candidate.minBytes()), candidate.maxBytes()),
                    2L * candidate.overlap() + (candidate.takesAnySpans() ? 1 : 0));
            if (!candidate.servesAllElements()) {
                for (Elements elements : Elements.allOf(candidate.collective())) {
                    hash = Hash.of(hash, candidate.serves(elements.type(), elements.op()) ? 1 : 0);
                }
            }
        }
        return hash;
    }
}
