package org.oshmem.testkit.model;

import static java.util.Objects.requireNonNull;

import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BiFunction;
import java.util.function.Consumer;
import java.util.function.ToLongFunction;
import org.oshmem.Allocator;
import org.oshmem.ElementType;
import org.oshmem.MemorySpace;
import org.oshmem.Request;
import org.oshmem.Shmem;
import org.oshmem.Span;
import org.oshmem.Symmetric;
import org.oshmem.Team;
import org.oshmem.spi.Collective;

/** Makes collective calls back to back on the same arrays, and compares each with its {@link Outcome}, byte for byte. */
public final class CollectiveOracle {
    private record Pair<T>(Symmetric<T> dests, Symmetric<T> sources) {}

    private final Map<ElementType<?>, Pair<?>> arrays = new LinkedHashMap<>();
    private BiFunction<Step, Integer, Inputs> inputs = Inputs::new;

    /**
     * Collective on the world.
     *
     * @param extent the largest {@link Step#extent} for each type, or 0
     */
    public CollectiveOracle(Allocator allocator, ToLongFunction<ElementType<?>> extent) {
        for (ElementType<?> type : Bytes.TYPES) {
            long length = extent.applyAsLong(type);
            if (length > 0) {
                arrays.put(type, allocate(allocator, type, length));
            }
        }
    }

    /** Makes an oracle whose arrays are long enough for those steps. Collective on the world. */
    public static CollectiveOracle forSteps(Allocator allocator, List<Step> steps, int nPes) {
        return new CollectiveOracle(
                allocator,
                type -> steps.stream()
                        .filter(step -> step.type() == type)
                        .mapToLong(step -> step.extent(nPes))
                        .max()
                        .orElse(0));
    }

    /** Takes the inputs from there, as all the job's PEs must then do. Returns this oracle. */
    public CollectiveOracle sharing(Inputs.Shared shared) {
        inputs = shared::of;
        return this;
    }

    private static <T> Pair<T> allocate(Allocator allocator, ElementType<T> type, long length) {
        return new Pair<>(allocator.malloc(type, length), allocator.malloc(type, length));
    }

    /** Collective on the world. */
    public void free(Shmem shmem) {
        for (Pair<?> pair : arrays.values()) {
            shmem.free(pair.sources());
            shmem.free(pair.dests());
        }
    }

    /** Whether the arrays are long enough. */
    public boolean fits(Step step, int nPes) {
        Pair<?> pair = arrays.get(step.type());
        return pair != null && step.extent(nPes) <= pair.dests().length();
    }

    /** Now and then holds this PE up, so that the others run ahead. */
    public static void dawdle(Random own) {
        if (own.nextInt(6) == 0) {
            LockSupport.parkNanos(own.nextInt(200_000));
        }
    }

    /**
     * Throws an {@link AssertionError} if a call leaves anything wrong.
     *
     * @param caller makes the call if it is on symmetric arrays
     */
    public void check(Team team, Step step, Random own, Consumer<Invocation<?>> caller) {
        check(team, step, own, caller, call -> call.callOn(team, own));
    }

    /** Starts a non-blocking call for each step, each on the arrays of its own oracle, before it awaits any of them. */
    public static void checkTogether(Team team, List<CollectiveOracle> oracles, List<Step> steps, Random own) {
        if (steps.isEmpty()) {
            return;
        }
        Consumer<Request> thenTheRest = request -> {
            checkTogether(team, oracles.subList(1, oracles.size()), steps.subList(1, steps.size()), own);
            request.await();
        };
        oracles.getFirst()
                .check(
                        team,
                        steps.getFirst(),
                        own,
                        call -> thenTheRest.accept(call.start(team.nonBlocking())),
                        call -> thenTheRest.accept(call.start(team)));
    }

    /** Like {@link #check}, with a blocking call, so that the algorithm runs on this thread. */
    public void checkBlocking(Team team, Step step, Random own) {
        check(team, step, own, call -> call.call(team), call -> call.call(team));
    }

    private void check(
            Team team, Step step, Random own, Consumer<Invocation<?>> caller, Consumer<SpanInvocation<?>> onSpans) {
        Pair<?> pair = requireNonNull(arrays.get(step.type()));
        Random shared = new Random(step.seed());
        Outcome outcome = new Outcome(step, team.myPe(), inputs.apply(step, team.nPes()), shared);
        if (step.onSpans()) {
            checkOnSpans(team, step, outcome, pair, own, onSpans);
        } else {
            checkOnSymmetric(team, step, outcome, pair, shared, own, caller);
        }
    }

    private static <T> void checkOnSymmetric(
            Team team,
            Step step,
            Outcome outcome,
            Pair<T> pair,
            Random shared,
            Random own,
            Consumer<Invocation<?>> caller) {
        boolean inPlace = step.hasOneBlock() && shared.nextInt(3) == 0;
        int to = shared.nextInt(1, Step.GUARD), from = inPlace ? to : shared.nextInt(1, Step.GUARD);
        Symmetric<T> sources = inPlace ? pair.dests() : pair.sources();
        Symmetric<T> source = sources.slice(from, outcome.sourceLength());
        // In half of the calls all members pass symmetric arrays.
        Span<T> anySource = own.nextBoolean() || (step.seed() & 2) == 0 || source.space() != MemorySpace.HOST
                ? source
                : Bytes.span(source.type(), outcome.input);
        Invocation<T> call = new Invocation<>(
                step, outcome, pair.dests().slice(to, pair.dests().length() - to), source, anySource);
        new GuardedOperands<>(step, outcome, pair.dests(), to, sources, from)
                .check(team.myPe(), own, () -> caller.accept(call));
        if (step.kind() == Collective.ALLTOALLV && !Arrays.equals(call.recvCounts(), outcome.recvCounts())) {
            throw new AssertionError("the counts after " + step + " are " + Arrays.toString(call.recvCounts())
                    + ", and should be " + Arrays.toString(outcome.recvCounts()));
        }
    }

    /** Each member chooses for itself what memory its spans are in, where they start, and whether they overlap. */
    private static <T> void checkOnSpans(
            Team team, Step step, Outcome outcome, Pair<T> pair, Random own, Consumer<SpanInvocation<?>> caller) {
        // A dest that is not to be written is still passed, so that a write to it shows.
        int room = Math.max(outcome.destLength, outcome.isDestIgnored() ? step.count() : 0);
        int length = (int) step.extent(team.nPes());
        boolean inPlace = own.nextInt(3) == 0;
        int to = own.nextInt(1, Step.GUARD), from = own.nextInt(1, Step.GUARD);
        if (inPlace) {
            to += Math.max(0, -outcome.sourceInDest());
            from = to + outcome.sourceInDest();
        }
        Span<T> dests = anyMemory(pair.dests(), length, own);
        Span<T> sources = inPlace ? dests : anyMemory(pair.sources(), length, own);
        SpanInvocation<T> call =
                new SpanInvocation<>(step, outcome, dests.slice(to, room), sources.slice(from, outcome.sourceLength()));
        new GuardedOperands<>(step, outcome, dests, to, sources, from)
                .check(team.myPe(), own, () -> caller.accept(call));
    }

    /** The symmetric array, or on the host also a Java array of its type or of bytes. */
    private static <T> Span<T> anyMemory(Symmetric<T> symmetric, int length, Random own) {
        ElementType<T> type = symmetric.type();
        return switch (symmetric.space() == MemorySpace.HOST ? own.nextInt(4) : 0) {
            case 0 -> symmetric.local();
            case 1 -> Bytes.span(type, new byte[length * type.bytes()]);
            default -> Bytes.javaArray(type, length);
        };
    }
}
