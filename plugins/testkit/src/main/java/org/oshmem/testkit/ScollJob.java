package org.oshmem.testkit;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.BiConsumer;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import org.oshmem.Allocator;
import org.oshmem.ElementType;
import org.oshmem.JobFailedException;
import org.oshmem.MemorySpace;
import org.oshmem.Op;
import org.oshmem.Shmem;
import org.oshmem.Span;
import org.oshmem.SymmetricDoubles;
import org.oshmem.SymmetricLongs;
import org.oshmem.Team;
import org.oshmem.device.Device;
import org.oshmem.device.DeviceStream;
import org.oshmem.spi.Candidate;
import org.oshmem.spi.Collective;
import org.oshmem.testkit.inspect.Inspection;
import org.oshmem.testkit.model.CollectiveOracle;
import org.oshmem.testkit.model.Inputs;
import org.oshmem.testkit.model.Invocation;
import org.oshmem.testkit.model.Reduction;
import org.oshmem.testkit.model.Step;
import org.oshmem.testkit.witness.AlgorithmWitness;

/** One trial of an algorithm: a job that forces it, on the world and on a team of every second PE, backwards. */
final class ScollJob {
    /** {@code manner} says how the call was made, if not in the usual way; {@code remark} is then advice. */
    private record Place(Step step, int members, String manner, String remark) {
        Place(Step step, int members) {
            this(step, members, "", "");
        }
    }

    private final Target target;
    private final Trial trial;
    private final List<Reduction> reductions;
    private final Route route;
    private final boolean takesTurns;
    private final Inspection inspection;
    private volatile @Nullable Place placeOfFault;
    private final Inputs.Shared inputs = new Inputs.Shared();
    private final Map<Integer, Place> places = new ConcurrentHashMap<>();
    private final Set<Collective> called = ConcurrentHashMap.newKeySet();
    private final Map<Integer, AtomicInteger> arrivalsByTeamSize = new ConcurrentHashMap<>();
    private final Map<Step, double[]> sumsByStep = new ConcurrentHashMap<>();

    ScollJob(Target target, Trial trial, List<Reduction> reductions, boolean takesTurns) {
        this.target = target;
        this.trial = trial;
        this.reductions = reductions;
        this.route = Route.of(trial.route());
        this.takesTurns = takesTurns;
        this.inspection = new Inspection(
                target.algorithm(), trial.pes(), target.options().patience(), pe -> placeOfFault = places.get(pe));
    }

    /**
     * Runs it.
     *
     * @param ran is given the collectives that the algorithm served
     */
    Optional<Failure> attempt(Set<Collective> ran) {
        if (!target.isOfferedOn(route, trial.pes())) {
            return Optional.empty();
        }
        Optional<AssertionError> unequal = target.unequalScratch(route, trial.pes())
                .or(() -> subTeamSize() > 0 ? target.unequalScratch(subTeamRoute(), subTeamSize()) : Optional.empty());
        if (unequal.isPresent()) {
            return Optional.of(Failure.asItIs(trial, job(), unequal.get()));
        }
        Map<String, String> parameters = new HashMap<>(route.parameters(trial.seed()));
        parameters.put("monitor_testkit_priority", "100");
        parameters.put("scoll_base_rule", rules());
        return Options.alone(() -> {
            Optional<Throwable> thrown = target.run(trial.pes(), parameters, inspection, this::runPe);
            Optional<Failure> failure = inspection
                    .fault()
                    .map(fault -> failure(placeOfFault, fault))
                    .or(() -> thrown.map(this::failure));
            for (Collective collective : called) {
                assertTrue(
                        failure.isPresent() || AlgorithmWitness.saw(target.use(), collective, target.space()),
                        () -> target.subject() + " never ran, though " + trial.pes() + " PEs " + route.description
                                + " called " + collective + ". Does a rule or an scoll list override the suite's?");
                ran.add(collective);
            }
            return failure;
        });
    }

    /**
     * Returns the rules that force the algorithm. The first names the world's PEs and hosts, because the runtime
     * refuses a rule that fits no team.
     */
    private String rules() {
        String use = " space=" + target.space() + " use=" + target.use();
        String world = "pes=" + trial.pes() + " hosts=" + route.hosts(trial.pes()) + "-inf" + use;
        Route within = subTeamRoute();
        int half = subTeamSize();
        return half > 0 && target.isOfferedOn(within, half)
                ? world + "; pes=" + half + " hosts=" + within.hosts(half) + "-inf" + use
                : world;
    }

    /** Every second PE is on the same one of two hosts. */
    private Route subTeamRoute() {
        return route == Route.CHAOS ? Route.CHAOS : Route.MAPPED;
    }

    private int subTeamSize() {
        return trial.pes() < 3 ? 0 : (trial.pes() + 1) / 2;
    }

    private String job() {
        return trial.pes() + (trial.pes() == 1 ? " PE " : " PEs ") + route.description;
    }

    private Failure failure(Throwable thrown) {
        return failure(
                places.get(thrown instanceof JobFailedException failed ? failed.pe() : 0), inspection.explain(thrown));
    }

    private Failure failure(@Nullable Place place, Throwable thrown) {
        String job = job();
        if (place == null) {
            return new Failure(trial, trial, job, thrown);
        }
        String team = place.members() == trial.pes() ? "" : ", on a team of " + place.members();
        Step step = place.step();
        if (!place.remark().isEmpty()) {
            // The inspection's own errors name their cause.
            String advice = thrown instanceof JobFailedException ? place.remark() : "";
            return Failure.asItIs(trial, job + place.manner() + ": " + step + advice, thrown);
        }
        return new Failure(
                trial, trial.narrowedTo(step.kind().toString(), step.bytes()), job + team + ": " + step, thrown);
    }

    private List<Candidate> candidates(Team team) {
        return target.candidates(AlgorithmWitness.groupOf(team)).stream()
                .filter(candidate -> candidate.minBytes() <= trial.bytes())
                .filter(candidate -> trial.part().equals(Trial.ALL)
                        || trial.part().equals(candidate.collective().toString()))
                .toList();
    }

    private void runPe(Shmem shmem) {
        Allocator allocator = target.space() == MemorySpace.HOST ? shmem : shmem.device();
        Random own = new Random(trial.seed() * 4099 + shmem.myPe());
        List<Candidate> candidates = candidates(shmem.world());
        candidates.forEach(candidate -> called.add(candidate.collective()));
        List<Step> steps = Schedule.forWorld(trial, reductions, candidates);
        CollectiveOracle oracle =
                CollectiveOracle.forSteps(allocator, steps, trial.pes()).sharing(inputs);
        BiConsumer<Team, Invocation<?>> caller = caller(shmem, own);
        check(shmem, shmem.world(), steps, oracle, own, caller);
        for (Candidate candidate : candidates) {
            if (candidate.overlap() > 1) {
                checkTogether(shmem, Schedule.together(trial, reductions, candidate), own);
            }
            if (candidate.collective() == Collective.REDUCE) {
                checkSameBits(shmem, allocator, candidate, false, own);
                if (candidate.takesAnySpans()) {
                    checkSameBits(shmem, allocator, candidate, true, own);
                }
            }
        }
        if (takesTurns) {
            checkInTurns(shmem, candidates, own);
        }
        if (subTeamSize() > 0) {
            shmem.world().splitStrided(trial.pes() - 1, -2, subTeamSize()).ifPresent(team -> {
                List<Step> fitting = Schedule.forSubTeam(trial, reductions, candidates(team)).stream()
                        .filter(step -> oracle.fits(step, team.nPes()))
                        .toList();
                check(shmem, team, fitting, oracle, own, caller);
            });
        }
    }

    private BiConsumer<Team, Invocation<?>> caller(Shmem shmem, Random own) {
        if (target.space() == MemorySpace.HOST) {
            return (team, call) -> call.callOn(team, own);
        }
        Device gpu = shmem.device();
        DeviceStream stream = gpu.createStream();
        SymmetricLongs sent = gpu.mallocLongs(trial.pes()), received = gpu.mallocLongs(trial.pes());
        return (team, call) -> {
            Collective kind = call.step().kind();
            // A barrier or an alltoallv reaches a device algorithm only when it is called on a stream.
            if (kind == Collective.BARRIER
                    || kind == Collective.ALLTOALLV
                    || call.step().seed() % 2 == 0) {
                sent.copyFrom(Span.of(call.sendCounts()));
                call.enqueueOn(team.on(stream), sent, received);
                stream.synchronize();
                Span.of(call.recvCounts()).copyFrom(received.slice(0, team.nPes()));
            } else {
                call.callOn(team, own);
            }
        };
    }

    private void check(
            Shmem shmem,
            Team team,
            List<Step> steps,
            CollectiveOracle oracle,
            Random own,
            BiConsumer<Team, Invocation<?>> caller) {
        AtomicInteger arrivals = arrivalsByTeamSize.computeIfAbsent(team.nPes(), _ -> new AtomicInteger());
        int barriers = 0;
        for (Step step : steps) {
            places.put(shmem.myPe(), new Place(step, team.nPes()));
            boolean isBarrier = step.kind() == Collective.BARRIER;
            int needed = isBarrier ? ++barriers * team.nPes() : 0;
            try {
                oracle.check(team, step, own, call -> {
                    arrivals.addAndGet(isBarrier ? 1 : 0);
                    caller.accept(team, call);
                    assertTrue(arrivals.get() >= needed, "it left the barrier before every member had entered");
                });
            } finally {
                inspection.checkScratch(shmem.myPe());
            }
        }
        places.remove(shmem.myPe());
    }

    private void checkTogether(Shmem shmem, List<Step> steps, Random own) {
        List<CollectiveOracle> oracles = steps.stream()
                .map(step -> CollectiveOracle.forSteps(shmem, List.of(step), trial.pes()))
                .toList();
        String remark =
                "\n  Several calls were under way at once. Do the algorithm's instances share any state? Can a peer that is"
                        + " in an instance's next call overwrite what this one still needs?";
        places.put(shmem.myPe(), new Place(steps.getFirst(), trial.pes(), ", several calls at once", remark));
        CollectiveOracle.checkTogether(shmem.world(), oracles, steps, own);
        inspection.checkScratch(shmem.myPe());
        places.remove(shmem.myPe());
    }

    /** Comes after the other calls on the world, by which the algorithm has made any memory that it makes on demand. */
    private void checkInTurns(Shmem shmem, List<Candidate> candidates, Random own) {
        int me = shmem.myPe();
        long made = inspection.madeBytes(me);
        List<Step> forwards = TurnSchedule.smallAndLarge(trial, candidates, made);
        CollectiveOracle oracle =
                CollectiveOracle.forSteps(shmem, forwards, trial.pes()).sharing(inputs);
        long scratch = made
                + candidates.stream().mapToLong(Candidate::scratchBytes).max().orElse(0);
        String remark =
                "\n  Each member ran as far ahead as it could, with " + scratch + " bytes of scratch memory. Does"
                        + " a sender overrun a window, by reusing a part before its receiver has finished with it?";
        for (boolean backwards : new boolean[] {false, true}) {
            List<Step> steps = backwards ? TurnSchedule.small(trial, candidates) : forwards;
            inspection.inTurns(me, backwards, steps, step -> {
                places.put(me, new Place(step, trial.pes(), ", one at a time", remark));
                try {
                    oracle.checkBlocking(shmem.world(), step, own);
                } finally {
                    inspection.checkScratch(me);
                }
            });
        }
        places.remove(me);
    }

    /**
     * Sums data whose result depends on the order of the additions, which the model's data do not. Every member must
     * still get the same bits.
     */
    private void checkSameBits(Shmem shmem, Allocator allocator, Candidate candidate, boolean onSpans, Random own) {
        int[] counts = IntStream.of(1, 20, 3000)
                .filter(count -> candidate.minBytes() <= 8L * count
                        && 8L * count <= Math.min(candidate.maxBytes(), trial.bytes()))
                .toArray();
        SymmetricDoubles data =
                allocator.mallocDoubles(IntStream.of(counts).max().orElse(1));
        for (int count : counts) {
            Step step = new Step(Collective.REDUCE, new Reduction(ElementType.DOUBLE, Op.SUM), count, 1, 1, 0, onSpans);
            places.put(shmem.myPe(), new Place(step, trial.pes()));
            double[] mine = new Random(shmem.myPe())
                    .doubles(count)
                    .map(x -> Math.tan(3 * x))
                    .toArray();
            for (int again = 0; again < 2; again++) {
                data.copyFrom(Span.of(mine));
                CollectiveOracle.dawdle(own);
                if (onSpans) {
                    shmem.world().reduce(Op.SUM, data.local(), data.local(), count);
                } else {
                    shmem.world().reduce(Op.SUM, data, data, count);
                }
                double[] sums = data.slice(0, count).toArray();
                assertArrayEquals(
                        sumsByStep.computeIfAbsent(step, _ -> sums),
                        sums,
                        "a floating sum must have the same bits on every member and in every call");
            }
        }
        places.remove(shmem.myPe());
    }
}
