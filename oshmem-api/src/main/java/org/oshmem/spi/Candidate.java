package org.oshmem.spi;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.BiPredicate;
import java.util.function.Function;
import java.util.function.IntFunction;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.oshmem.ElementType;
import org.oshmem.MemorySpace;
import org.oshmem.Op;

/**
 * The description of an algorithm that a {@link ScollComponent} offers: which calls it can serve, how much scratch
 * memory it needs, and how to make it. It is immutable, so methods such as {@link #forBytes} return a changed copy.
 *
 * {@snippet :
 * Candidate.of("bruck", Collective.ALLTOALL, Bruck::new).forBytes(0, 1024).withScratch(scratchBytes)
 * }
 */
public final class Candidate {
    /** What a candidate for device arrays does before its algorithm is made: see {@link #withSetUp}. */
    @FunctionalInterface
    public interface SetUp {
        /**
         * Sets up for one team, on all members at once. It must not throw unless it does so on all.
         *
         * @return null, or the reason why the candidate cannot serve on this member
         */
        @Nullable
        String run(GpuTeam team);
    }

    /**
     * A parameter that a rule can set for one algorithm: see {@link #tunable}.
     *
     * @param worthTrying the values that {@code oshmem tune} times, beside the default
     */
    public record Parameter(String name, int byDefault, List<Integer> worthTrying) {
        /** Copies the list. */
        public Parameter {
            worthTrying = List.copyOf(worthTrying);
        }
    }

    private static final int MAX_VARIATIONS = 256;
    private static final int MAX_OVERLAP = 64;
    private static final List<String> FIELDS_OF_RULES =
            List.of("space", "bytes", "pes", "hosts", "pes_per_host", "op", "type", "use");

    private final String name;
    private final Collective collective;
    private final Function<AlgorithmContext, Algorithm> factory;
    private MemorySpace space = MemorySpace.HOST;
    private long minBytes;
    private long maxBytes = Long.MAX_VALUE;
    private long scratchBytes;
    private boolean sharesScratch;
    private boolean streamOrdered;
    private boolean onRequest;
    private boolean takesAnySpans;
    private int overlap = 1;
    private @Nullable SetUp setUp;
    private @Nullable BiPredicate<ElementType<?>, @Nullable Op> elements;
    private List<Parameter> parameters = List.of();

    /** Makes the candidate for a value of the first parameter. */
    private @Nullable IntFunction<Candidate> maker;

    private Candidate(String name, Collective collective, Function<AlgorithmContext, Algorithm> factory) {
        this.name = requireNonNull(name);
        this.collective = requireNonNull(collective);
        this.factory = requireNonNull(factory);
    }

    /**
     * Describes an algorithm for host arrays of any size that needs no scratch memory.
     *
     * @param name its name within the component, which users give in rules as {@code component/name}
     * @param collective the kind of call that it serves
     * @param factory makes the algorithm for one team on one PE; see {@link #create}
     */
    public static Candidate of(String name, Collective collective, Function<AlgorithmContext, Algorithm> factory) {
        return new Candidate(name, collective, factory);
    }

    /**
     * Describes an algorithm with a parameter, which a rule sets as in {@code use=tree/knomial radix=8}. A team can use
     * several values at once, each with an algorithm and scratch memory of its own. For a second parameter, let
     * {@code maker} call this method again.
     *
     * {@snippet :
     * Candidate.tunable("radix", 4, List.of(2, 8, 16), radix ->
     *         Candidate.of("knomial", Collective.REDUCE, context -> new Knomial(context, radix)).withScratch(radix * SLOT))
     * }
     *
     * @param parameter lower-case letters, digits and underscores, and not the name of a field of rules
     * @param worthTrying the values that {@code oshmem tune} times, beside the default. A rule may give others. All
     *     parameters together may have at most 256 combinations.
     * @param maker describes the algorithm for one value, always with the same name, collective and space. It refuses a
     *     value by throwing {@link IllegalArgumentException}. Methods such as {@link #forBytes} must be called in there,
     *     and not on the result.
     */
    public static Candidate tunable(
            String parameter, int byDefault, List<Integer> worthTrying, IntFunction<Candidate> maker) {
        Candidate usual = maker.apply(byDefault);
        if (!parameter.matches("[a-z][a-z0-9_]*")
                || FIELDS_OF_RULES.contains(parameter)
                || usual.parameters.stream().anyMatch(other -> other.name().equals(parameter))) {
            throw new IllegalArgumentException(usual.name + ": a parameter cannot be named \"" + parameter + '"');
        }
        Candidate tunable = usual.copyWithoutParameters();
        tunable.maker = maker;
        tunable.parameters = Stream.concat(
                        Stream.of(new Parameter(parameter, byDefault, worthTrying)), usual.parameters.stream())
                .toList();
        if (tunable.parameters.stream()
                        .mapToDouble(each -> 1.0 + each.worthTrying().size())
                        .reduce(1, (a, b) -> a * b)
                > MAX_VARIATIONS) {
            throw new IllegalArgumentException(
                    usual.name + ": over " + MAX_VARIATIONS + " combinations of values are too many to try");
        }
        return tunable;
    }

    /** Returns the parameters of {@link #tunable}, outermost first. */
    public List<Parameter> parameters() {
        return parameters;
    }

    /**
     * Returns every combination of the values that are worth trying, for {@link #with}. Each leaves out the parameters that
     * keep their defaults, and none is empty.
     */
    public List<SortedMap<String, Integer>> variations() {
        List<SortedMap<String, Integer>> all = new ArrayList<>(List.of(new TreeMap<>()));
        for (Parameter parameter : parameters) {
            for (SortedMap<String, Integer> others : List.copyOf(all)) {
                parameter.worthTrying().stream()
                        .distinct()
                        .filter(value -> value != parameter.byDefault())
                        .forEach(value -> {
                            all.add(new TreeMap<>(others));
                            all.getLast().put(parameter.name(), value);
                        });
            }
        }
        return all.subList(1, all.size());
    }

    /**
     * Returns the candidate for those values of its {@link #parameters}, by name. The others keep their defaults.
     *
     * @throws IllegalArgumentException if it refuses a value
     */
    public Candidate with(Map<String, Integer> values) {
        if (maker == null) {
            return this;
        }
        Parameter first = parameters.getFirst();
        Candidate made = maker.apply(values.getOrDefault(first.name(), first.byDefault()))
                .with(values);
        if (!made.name.equals(name) || made.collective != collective || made.space != space) {
            throw new IllegalArgumentException("its name, collective or space changes with " + first.name());
        }
        return made;
    }

    private Candidate copy() {
        if (maker != null) {
            throw new IllegalStateException(name + " is tunable, so change it inside the function that makes it");
        }
        return copyWithoutParameters();
    }

    private Candidate copyWithoutParameters() {
        Candidate copy = new Candidate(name, collective, factory);
        copy.space = space;
        copy.minBytes = minBytes;
        copy.maxBytes = maxBytes;
        copy.scratchBytes = scratchBytes;
        copy.sharesScratch = sharesScratch;
        copy.streamOrdered = streamOrdered;
        copy.onRequest = onRequest;
        copy.takesAnySpans = takesAnySpans;
        copy.overlap = overlap;
        copy.setUp = setUp;
        copy.elements = elements;
        return copy;
    }

    /**
     * Returns a copy for arrays in another memory space. The algorithm still does its work before it returns, and its
     * scratch memory is still on the host; compare {@link #streamOrdered}.
     */
    public Candidate in(MemorySpace newSpace) {
        Candidate copy = copy();
        copy.space = requireNonNull(newSpace);
        return copy;
    }

    /**
     * Returns a copy for device arrays whose algorithm does not wait, but only enqueues work on {@link Call#stream}.
     * Its scratch memory is on the GPU.
     */
    public Candidate streamOrdered() {
        Candidate copy = in(MemorySpace.DEVICE);
        copy.streamOrdered = true;
        return copy;
    }

    /**
     * Returns a copy that serves only calls whose {@link Call#bytes} is from {@code min} to {@code max}, both included.
     *
     * @throws IllegalArgumentException if {@code min} is negative or above {@code max}
     */
    public Candidate forBytes(long min, long max) {
        if (min < 0 || max < min) {
            throw new IllegalArgumentException(name + ": " + min + " to " + max + " is not a range of sizes");
        }
        Candidate copy = copy();
        copy.minBytes = min;
        copy.maxBytes = max;
        return copy;
    }

    /**
     * Returns a copy that serves only calls whose element type and operation pass a test. The operation is null unless the
     * call is a reduction or a scan; for halves it is a form such as {@code Op.SUM.bf16()}. The test runs when a team is
     * made, and must give the same answers on all members. A barrier is not tested.
     */
    public Candidate forElements(BiPredicate<ElementType<?>, @Nullable Op> test) {
        Candidate copy = copy();
        copy.elements = requireNonNull(test);
        return copy;
    }

    /** Returns whether it has no test of {@link #forElements}. */
    public boolean servesAllElements() {
        return elements == null || collective == Collective.BARRIER;
    }

    /** Returns whether it serves that type and operation: see {@link #forElements}. */
    public boolean serves(ElementType<?> type, @Nullable Op op) {
        return servesAllElements() || requireNonNull(elements).test(type, op);
    }

    /**
     * Returns a copy that gets symmetric scratch memory of its own, through {@link AlgorithmContext#scratch}.
     *
     * @param bytes the size on each member, which must be the same on all of them
     */
    public Candidate withScratch(long bytes) {
        if (bytes < 0) {
            throw new IllegalArgumentException(name + ": scratch of " + bytes + " bytes");
        }
        Candidate copy = copy();
        copy.scratchBytes = bytes;
        copy.sharesScratch = false;
        return copy;
    }

    /**
     * Like {@link #withScratch}, but the memory is shared with the component's other candidates for the same team and
     * memory space that call this method with the same size. Stream-ordered and blocking candidates do not share with
     * each other.
     */
    public Candidate withSharedScratch(long bytes) {
        if (overlap > 1) {
            throw new IllegalStateException(name + ": calls that overlap cannot share scratch memory");
        }
        Candidate copy = withScratch(bytes);
        copy.sharesScratch = true;
        return copy;
    }

    /**
     * Returns a copy that is never chosen by priority. It is made, and takes scratch memory, only if a user's rule
     * names it. {@code oshmem tune} still tries it.
     */
    public Candidate onRequest() {
        Candidate copy = copy();
        copy.onRequest = true;
        return copy;
    }

    /**
     * Returns a copy whose algorithm also takes host calls that are not {@linkplain Call#isSymmetric symmetric}, such as
     * those on Java arrays. Without this it still serves them, but the runtime copies the data to symmetric memory and
     * back, a piece at a time.
     */
    public Candidate forAnySpans() {
        Candidate copy = copy();
        copy.takesAnySpans = true;
        return copy;
    }

    /**
     * Returns a copy of whose non-blocking calls so many can be under way on one team. The factory must make a
     * {@link NonBlockingAlgorithm}. It is called that many times, and each instance has scratch memory of its own and takes
     * every so-manyth call. A call still waits for an earlier one whose arrays it depends on, or whose candidate is not
     * overlapping.
     *
     * @throws IllegalArgumentException unless {@code calls} is from 1 to 64
     * @throws IllegalStateException if it {@linkplain #withSharedScratch shares its scratch memory}
     */
    public Candidate overlapping(int calls) {
        if (calls < 1 || calls > MAX_OVERLAP) {
            throw new IllegalArgumentException(
                    name + ": from 1 to " + MAX_OVERLAP + " calls can overlap, not " + calls);
        } else if (sharesScratch && calls > 1) {
            throw new IllegalStateException(name + ": calls that overlap cannot share scratch memory");
        }
        Candidate copy = copy();
        copy.overlap = calls;
        return copy;
    }

    /** Returns what {@link #overlapping} was given, or 1. */
    public int overlap() {
        return overlap;
    }

    /**
     * Returns a copy for device arrays that sets itself up before its algorithm is made. Unlike the factory, that step may
     * find that the candidate cannot serve, as when a library is missing on one host. The team then
     * does without it. Candidates that are given the same object share one run of it.
     */
    public Candidate withSetUp(SetUp step) {
        Candidate copy = in(MemorySpace.DEVICE);
        copy.setUp = requireNonNull(step);
        return copy;
    }

    /** Returns what {@link #withSetUp} was given, or null. */
    public @Nullable SetUp setUp() {
        return setUp;
    }

    /** Returns whether it takes calls that are not symmetric: see {@link #forAnySpans}. */
    public boolean takesAnySpans() {
        return takesAnySpans;
    }

    /** Returns whether it is used only if a rule names it. */
    public boolean isOnRequest() {
        return onRequest;
    }

    /** Returns whether its scratch memory is shared: see {@link #withSharedScratch}. */
    public boolean sharesScratch() {
        return sharesScratch;
    }

    /** Returns the name that rules use and {@code oshmem info} shows. */
    public String name() {
        return name;
    }

    /** Returns the kind of call that it serves. */
    public Collective collective() {
        return collective;
    }

    /** Returns the memory space of the arrays that it serves. */
    public MemorySpace space() {
        return space;
    }

    /** Returns the smallest {@link Call#bytes} that it serves. */
    public long minBytes() {
        return minBytes;
    }

    /** Returns the largest {@link Call#bytes} that it serves. */
    public long maxBytes() {
        return maxBytes;
    }

    /** Returns the bytes of scratch memory that it needs on each member. */
    public long scratchBytes() {
        return scratchBytes;
    }

    /** Returns whether it only enqueues work on a stream. */
    public boolean isStreamOrdered() {
        return streamOrdered;
    }

    /**
     * Makes the algorithm by calling the factory. The runtime does this on every member before any of them runs the
     * algorithm, unless no call can choose it. The factory may communicate with the other members, but only through the
     * context's collective methods, such as {@link AlgorithmContext#subgroup}.
     */
    public Algorithm create(AlgorithmContext context) {
        return factory.apply(context);
    }
}
