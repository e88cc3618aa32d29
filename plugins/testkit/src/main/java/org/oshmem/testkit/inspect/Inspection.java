package org.oshmem.testkit.inspect;

import java.lang.reflect.InvocationHandler;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Proxy;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.oshmem.MemorySpace;
import org.oshmem.spi.Algorithm;
import org.oshmem.spi.AlgorithmContext;
import org.oshmem.spi.Candidate;
import org.oshmem.spi.Group;
import org.oshmem.spi.NonBlockingAlgorithm;
import org.oshmem.spi.Region;
import org.oshmem.spi.Waiter;

/** Watches one algorithm for the length of a job: where it writes, what memory it makes, and how it waits. */
public final class Inspection {
    /** One of the regions that a team's algorithms make, counted in their order. */
    private record Made(List<Integer> team, int number) {}

    private record Request(int member, long bytes) {}

    private static final class Pe {
        final List<Guard> guards = new CopyOnWriteArrayList<>();
        volatile @Nullable Turns turns;
        long madeBytes;
    }

    private final String algorithm;
    private final Duration patience;
    private final Consumer<Integer> onFault;
    private final Pe[] pes;
    private final Map<Boolean, Turns> turnsByDirection = new ConcurrentHashMap<>();
    private final Map<Made, Request> firstRequests = new ConcurrentHashMap<>();
    private final AtomicReference<@Nullable AssertionError> fault = new AtomicReference<>();

    /**
     * Prepares for a job.
     *
     * @param algorithm the name of the candidates under test
     * @param patience how long a member may stay in a call without waiting, while it is the only one to run
     * @param onFault is given the PE of the first fault, as soon as that is found
     */
    public Inspection(String algorithm, int nPes, Duration patience, Consumer<Integer> onFault) {
        this.algorithm = algorithm;
        this.patience = patience;
        this.onFault = onFault;
        this.pes = Stream.generate(Pe::new).limit(nPes).toArray(Pe[]::new);
    }

    /** The first fault that was found. It explains the job's failure better than whatever followed from it. */
    public Optional<AssertionError> fault() {
        return Optional.ofNullable(fault.get());
    }

    /**
     * Names a job's failure as an overrun if it was an access beyond the whole region of some scratch memory. Such an
     * access is refused before it can touch the guard.
     */
    public Throwable explain(Throwable thrown) {
        String message = String.valueOf(thrown.getMessage());
        boolean isOverrun = message.contains("Out of bound access")
                && Stream.of(pes)
                        .flatMap(pe -> pe.guards.stream())
                        .anyMatch(guard ->
                                message.contains("byteSize: " + guard.region().size() + " "));
        return isOverrun ? new AssertionError("it overran its scratch memory: " + message, thrown) : thrown;
    }

    /** The scratch memory that the algorithm has made for the world so far, beyond what it declares. */
    public long madeBytes(int pe) {
        return pes[pe].madeBytes;
    }

    /** Throws an {@link AssertionError} if any member has written beside this PE's scratch memory. */
    public void checkScratch(int pe) {
        for (Guard guard : pes[pe].guards) {
            guard.damage().ifPresent(place -> {
                throw found(
                        pe, new AssertionError("it overran its scratch memory: on PE " + pe + " it wrote " + place));
            });
        }
    }

    /**
     * Makes blocking calls on the world in {@link Turns}. Collective, and a job may do it once in each direction.
     *
     * @param backwards whether the turn starts at the last member, and goes down
     */
    public <T> void inTurns(int pe, boolean backwards, List<T> calls, Consumer<T> caller) {
        Turns turns = turnsByDirection.computeIfAbsent(
                backwards, _ -> new Turns(pes.length, backwards, patience, this::stuck));
        pes[pe].turns = turns;
        try {
            for (T call : calls) {
                turns.take(pe);
                caller.accept(call);
            }
        } finally {
            pes[pe].turns = null;
            turns.leave(pe);
        }
    }

    private void stuck(int pe, StackTraceElement[] stack) {
        String where = Stream.of(stack)
                .filter(frame -> !frame.getClassName()
                        .matches("(java|jdk|sun|org\\.oshmem\\.(runtime|spi|jvm|spml|chaos|testkit\\.inspect))\\..*"))
                .findFirst()
                .map(frame -> ", at " + frame)
                .orElse("");
        AssertionError error = new AssertionError("it waits outside the Waiter, so a failed job would never end: while"
                + " the others stood still, PE " + pe + " stayed in the call for " + patience.toMillis() + " ms" + where
                + ". A wait must call Waiter.idle, each time with the state that the last call returned");
        error.setStackTrace(stack);
        AssertionError _ = found(pe, error);
    }

    private AssertionError found(int pe, AssertionError error) {
        if (fault.compareAndSet(null, error)) {
            onFault.accept(pe);
        }
        return error;
    }

    /** Wraps what a component offers to one team on one PE. */
    List<Candidate> wrap(List<Candidate> candidates) {
        AtomicInteger regions = new AtomicInteger();
        return candidates.stream()
                .filter(candidate -> candidate.space() == MemorySpace.HOST)
                .map(candidate -> wrapWithParameters(candidate, Map.of(), regions))
                .toList();
    }

    /** Keeps those parameters open for which {@code values} has none yet. */
    private Candidate wrapWithParameters(Candidate candidate, Map<String, Integer> values, AtomicInteger regions) {
        if (values.size() == candidate.parameters().size()) {
            return wrap(candidate.with(values), regions);
        }
        Candidate.Parameter next = candidate.parameters().get(values.size());
        return Candidate.tunable(next.name(), next.byDefault(), next.worthTrying(), value -> {
            Map<String, Integer> more = new HashMap<>(values);
            more.put(next.name(), value);
            return wrapWithParameters(candidate, more, regions);
        });
    }

    private Candidate wrap(Candidate candidate, AtomicInteger regions) {
        boolean isTested = candidate.name().equals(algorithm);
        // Candidates that share memory must ask for the same size, so all of them get the guards.
        long guardBytes = isTested || candidate.sharesScratch() ? Guard.BYTES : 0;
        return copy(candidate, candidate.scratchBytes() + 2 * guardBytes, context -> {
            AtomicBoolean isInStep = new AtomicBoolean();
            Group group = context.group();
            Pe pe = pes[group.worldPe(group.myPe())];
            long start = context.scratchOffset() + guardBytes;
            if (isTested) {
                pe.guards.add(new Guard(context.scratch(), start, candidate.scratchBytes()).paint());
            }
            int me = group.worldPe(group.myPe());
            Waiter inTurns = new TurnTakingWaiter(context.waiter(), me, () -> pe.turns);
            Waiter waiter = (state, awaited) -> {
                if (isInStep.get()) {
                    throw found(
                            me,
                            new AssertionError("it waits inside start or progress, which would hold up the"
                                    + " calls of every team. Return the awaited member from progress instead"));
                }
                return inTurns.idle(state, awaited);
            };
            // A proxy, so that the methods which the interface gains reach the runtime too.
            InvocationHandler handler = (_, method, arguments) -> {
                try {
                    return switch (method.getName()) {
                        case "scratchOffset" -> start;
                        case "waiter" -> waiter;
                        case "createScratch" -> createScratch(context, regions, (Long) arguments[0]);
                        default -> method.invoke(context, arguments);
                    };
                } catch (InvocationTargetException e) {
                    throw e.getCause();
                }
            };
            AlgorithmContext watched = (AlgorithmContext) Proxy.newProxyInstance(
                    Inspection.class.getClassLoader(), new Class<?>[] {AlgorithmContext.class}, handler);
            Algorithm made = candidate.create(watched);
            return made instanceof NonBlockingAlgorithm inSteps ? new WatchedSteps(watched, inSteps, isInStep) : made;
        });
    }

    /** It must carry over all that a host candidate can declare. */
    private static Candidate copy(Candidate of, long scratchBytes, Function<AlgorithmContext, Algorithm> factory) {
        Candidate copy = Candidate.of(of.name(), of.collective(), factory).forBytes(of.minBytes(), of.maxBytes());
        copy = of.sharesScratch() ? copy.withSharedScratch(scratchBytes) : copy.withScratch(scratchBytes);
        copy = copy.overlapping(of.overlap());
        copy = of.takesAnySpans() ? copy.forAnySpans() : copy;
        copy = of.servesAllElements() ? copy : copy.forElements(of::serves);
        return of.isOnRequest() ? copy.onRequest() : copy;
    }

    private Region createScratch(AlgorithmContext context, AtomicInteger regions, long bytes) {
        Group group = context.group();
        int me = group.worldPe(group.myPe());
        Made made = new Made(
                IntStream.range(0, group.nPes()).map(group::worldPe).boxed().toList(), regions.getAndIncrement());
        Request first = firstRequests.computeIfAbsent(made, _ -> new Request(group.myPe(), bytes));
        if (first.bytes() != bytes) {
            throw found(me, unequalScratch("createScratch", first.member(), first.bytes(), group.myPe(), bytes));
        }
        Region region = context.createScratch(bytes + Guard.BYTES);
        pes[me].guards.add(new Guard(region, 0, bytes).paint());
        pes[me].madeBytes += group.nPes() == pes.length ? bytes : 0;
        return region;
    }

    /** The fault of two members that pass different sizes to that method. */
    public static AssertionError unequalScratch(String method, int one, long oneBytes, int other, long otherBytes) {
        return new AssertionError(("its scratch sizes differ between members: %s is given %d bytes on member %d, and %d"
                        + " on member %d. Scratch memory is symmetric, so all must ask for the most that any needs")
                .formatted(method, oneBytes, one, otherBytes, other));
    }
}
