package org.oshmem.testkit.model;

import static java.util.Objects.requireNonNull;

import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;
import java.util.function.ToLongFunction;
import org.oshmem.Allocator;
import org.oshmem.ElementType;
import org.oshmem.MemorySpace;
import org.oshmem.Shmem;
import org.oshmem.Span;
import org.oshmem.Symmetric;
import org.oshmem.Team;
import org.oshmem.spi.Collective;

/** Makes collective calls back to back on the same arrays, and compares each with its {@link Outcome}, byte for byte. */
public final class CollectiveOracle {
    private record Pair<T>(Symmetric<T> dests, Symmetric<T> sources) {}

    private final Map<ElementType<?>, Pair<?>> arrays = new LinkedHashMap<>();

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

    /** Throws an {@link AssertionError} if the call that {@code caller} makes leaves anything wrong. */
    public void check(Team team, Step step, Random own, Consumer<Invocation<?>> caller) {
        check(team, step, requireNonNull(arrays.get(step.type())), own, caller);
    }

    private static <T> void check(Team team, Step step, Pair<T> pair, Random own, Consumer<Invocation<?>> caller) {
        Random shared = new Random(step.seed());
        int me = team.myPe(), width = step.type().bytes();
        Outcome outcome = new Outcome(step, me, team.nPes(), shared);
        boolean inPlace = step.mayBeInPlace() && shared.nextInt(3) == 0;
        int to = shared.nextInt(1, Step.GUARD), from = inPlace ? to : shared.nextInt(1, Step.GUARD);
        int sourceLength = outcome.input.length / width;
        Symmetric<T> guardedDest = pair.dests().slice(0, to + outcome.destLength + Step.GUARD);
        Symmetric<T> guardedSource = inPlace ? guardedDest : pair.sources().slice(0, from + sourceLength + Step.GUARD);
        byte[] dest = Bytes.random(~step.seed(), me, (int) guardedDest.length() * width);
        byte[] source = inPlace ? dest : Bytes.random(-step.seed(), me, (int) guardedSource.length() * width);
        System.arraycopy(outcome.input, 0, source, from * width, outcome.input.length);
        Symmetric<T> operand = guardedSource.slice(from, sourceLength);
        Span<T> anySource = own.nextBoolean() || operand.space() != MemorySpace.HOST
                ? operand
                : Bytes.span(operand.type(), outcome.input);
        Invocation<T> call = new Invocation<>(
                step, outcome, pair.dests().slice(to, pair.dests().length() - to), operand, anySource);

        // Peers may not touch the arrays before this PE enters the call. They are filled at the last moment, so an
        // early write by a peer is lost, and an early read gets zeros.
        dawdle(own);
        Bytes.write(guardedDest, dest);
        Bytes.write(guardedSource, source);
        caller.accept(call);
        // Nor may peers touch them after it returns, so they are read and cleared at once.
        byte[] destAfter = Bytes.read(guardedDest), sourceAfter = Bytes.read(guardedSource);
        Bytes.write(guardedSource, new byte[source.length]);
        Bytes.write(guardedDest, new byte[dest.length]);

        outcome.writeResult(dest, to * width);
        if (Step.reduces(step.kind())) {
            destAfter = step.reduction().canonical(destAfter, to, outcome.destLength);
        }
        String after = " after " + step + (step.kind() == Collective.BROADCAST ? " from " + outcome.root : "")
                + (inPlace ? " in place" : "");
        Bytes.expect(destAfter, dest, to * width, (to + outcome.destLength) * width, "dest" + after);
        if (!inPlace) {
            Bytes.expect(sourceAfter, source, from * width, (from + sourceLength) * width, "source" + after);
        }
        if (step.kind() == Collective.ALLTOALLV && !Arrays.equals(call.recvCounts(), outcome.recvCounts())) {
            throw new AssertionError("the counts" + after + " are " + Arrays.toString(call.recvCounts())
                    + ", and should be " + Arrays.toString(outcome.recvCounts()));
        }
    }
}
