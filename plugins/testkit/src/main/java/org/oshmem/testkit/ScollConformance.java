package org.oshmem.testkit;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;
import static org.junit.jupiter.api.Assertions.assertFalse;

import java.time.Duration;
import java.util.Arrays;
import java.util.HashSet;
import java.util.Iterator;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Assertions;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.TestFactory;
import org.oshmem.MemorySpace;
import org.oshmem.spi.Collective;
import org.oshmem.spi.Group;
import org.oshmem.testkit.model.Reduction;

/**
 * The tests that a collective algorithm must pass. Return it from a {@link TestFactory}. Immutable.
 *
 * <p>Each algorithm is forced by a rule and called back to back, with every element type and with sizes up to the ends
 * of its range, on mapped memory, under chaos, and under chaos on two hosts. It must give the model's result, write
 * nothing else, and use a member's arrays only while that member is in the call. Device algorithms run blocking and
 * on a stream, and are skipped where there is no GPU.
 *
 * <p>A host algorithm must also stay inside its scratch memory, and wait only through the waiter. Its members are run
 * one at a time as well, on calls that are larger than that memory, so that a sender gets as far ahead as it can.
 *
 * <p>A {@linkplain org.oshmem.spi.Candidate#tunable tunable} algorithm is tested with each combination of the values that
 * are worth trying. One {@linkplain org.oshmem.spi.Candidate#forElements for some elements} gets only those.
 *
 * <p>A collective with a root gets every root, and a gather or a scatter also gets unequal and empty blocks. An
 * algorithm that is {@linkplain org.oshmem.spi.Candidate#forAnySpans for any spans} also gets Java arrays, at offsets
 * that differ between members, and in place on some members only.
 */
public final class ScollConformance implements Iterable<DynamicTest> {
    private static final long NO_LIMIT = Integer.MAX_VALUE;

    private final String name;
    private final List<MemorySpace> spaces;
    private final List<Integer> teamSizes;
    private final List<Reduction> reductions;
    private final Options options;

    private ScollConformance(
            String name,
            List<MemorySpace> spaces,
            List<Integer> teamSizes,
            List<Reduction> reductions,
            Options options) {
        this.name = name;
        this.spaces = spaces;
        this.teamSizes = teamSizes;
        this.reductions = reductions;
        this.options = options;
    }

    /** For every algorithm of a component, for those of one name, or for {@code component/algorithm}. */
    public static ScollConformance of(String name) {
        return new ScollConformance(
                requireNonNull(name, "of: name"),
                List.of(MemorySpace.HOST, MemorySpace.DEVICE),
                IntStream.rangeClosed(1, 9).boxed().toList(),
                Reduction.all(),
                Options.forCallerOf(ScollConformance.class));
    }

    /** Sets a parameter, as {@code --mca} would. */
    public ScollConformance with(String parameter, String value) {
        return new ScollConformance(name, spaces, teamSizes, reductions, options.with(parameter, value));
    }

    /** Only the algorithms for that memory space. */
    public ScollConformance in(MemorySpace space) {
        return new ScollConformance(name, List.of(space), teamSizes, reductions, options);
    }

    /** These numbers of PEs, in place of 1 to 9. */
    public ScollConformance teamSizes(int... sizes) {
        if (sizes.length == 0 || IntStream.of(sizes).anyMatch(size -> size < 1)) {
            throw new IllegalArgumentException(
                    "teamSizes: " + Arrays.toString(sizes) + " must be one or more positive numbers");
        }
        return new ScollConformance(
                name, spaces, IntStream.of(sizes).sorted().distinct().boxed().toList(), reductions, options);
    }

    /**
     * Also gives reductions NaNs, infinities, zeros of both signs, subnormal values, and averages whose sums overflow.
     * An algorithm that leaves its arithmetic to {@link org.oshmem.spi.Accumulator} gets these right. One that does its
     * own must give the results that {@link org.oshmem.Op} describes.
     */
    public ScollConformance withExtremeValues() {
        return new ScollConformance(name, spaces, teamSizes, Reduction.allExtreme(), options);
    }

    /**
     * How long one job may take, in place of 40 seconds. One wait may take half of it, and a call may
     * compute for a tenth of it without calling the waiter.
     */
    public ScollConformance deadline(Duration limit) {
        return new ScollConformance(name, spaces, teamSizes, reductions, options.withDeadline(limit));
    }

    /** One test for each algorithm, memory space and setting of its parameters, or one that fails if there is none. */
    @Override
    public Iterator<DynamicTest> iterator() {
        List<Group> groups = teamSizes.stream()
                .flatMap(pes -> Stream.of(Route.values()).flatMap(route -> route.groups(pes).stream()))
                .toList();
        List<Target> installed = Target.installed(groups, options);
        List<Target> targets = installed.stream()
                .filter(target -> spaces.contains(target.space()))
                .filter(target -> List.of(target.component(), target.algorithm(), target.fullName())
                        .contains(name))
                .toList();
        if (targets.isEmpty()) {
            String others = installed.stream().map(Target::subject).collect(joining(", "));
            return List.of(DynamicTest.dynamicTest(
                            name,
                            () -> Assertions.fail(name + " never ran: it is not offered to teams of " + teamSizes
                                    + " in " + spaces + " memory. Is it in META-INF/services? On offer: " + others)))
                    .iterator();
        }
        return targets.stream().flatMap(this::test).iterator();
    }

    /** The smallest team with peers takes turns on each route, and the largest on the first that it is offered. */
    private boolean takesTurns(Target target, Trial trial) {
        if (!target.isInspected() || !trial.part().equals(Trial.ALL) || trial.pes() == 1) {
            return false;
        }
        Route route = Route.of(trial.route());
        boolean isSmallest =
                teamSizes.stream().noneMatch(pes -> 1 < pes && pes < trial.pes() && target.isOfferedOn(route, pes));
        boolean isLargest = teamSizes.stream().noneMatch(pes -> pes > trial.pes() && target.isOfferedOn(route, pes));
        boolean isFirstRoute = Stream.of(Route.values())
                .takeWhile(other -> other != route)
                .noneMatch(other -> target.isOfferedOn(other, trial.pes()));
        return isSmallest || (isLargest && isFirstRoute);
    }

    private Stream<DynamicTest> test(Target target) {
        Set<Collective> ran = new HashSet<>();
        Search search = new Search(
                target.subject(),
                trial -> new ScollJob(target, trial, reductions, takesTurns(target, trial)).attempt(ran),
                options);
        return search.test(() -> {
            if (target.space() == MemorySpace.DEVICE) {
                options.assumeDevice();
            }
            for (int pes : teamSizes) {
                for (Route route : Route.values()) {
                    search.run(new Trial(target.subject(), route.id, pes, Trial.ALL, NO_LIMIT, Search.seed()));
                }
            }
            assertFalse(ran.isEmpty(), target.subject() + " never ran: it was offered to none of the jobs' teams");
        });
    }
}
