package org.oshmem.scoll.basic;

import java.util.ArrayList;
import java.util.List;
import java.util.ServiceLoader;
import java.util.function.Function;
import java.util.function.ToLongFunction;
import java.util.stream.Stream;
import org.oshmem.MemorySpace;
import org.oshmem.mca.Level;
import org.oshmem.mca.Offer;
import org.oshmem.mca.Param;
import org.oshmem.mca.Settings;
import org.oshmem.spi.Algorithm;
import org.oshmem.spi.AlgorithmContext;
import org.oshmem.spi.Candidate;
import org.oshmem.spi.Collective;
import org.oshmem.spi.Group;
import org.oshmem.spi.ScollComponent;

/** Offers an algorithm for every collective and size, so that something always can run. */
public final class BasicComponent implements ScollComponent {
    /** An algorithm by the name that users give, and the scratch memory that it needs. */
    private record Named(String name, Function<AlgorithmContext, Algorithm> factory, ToLongFunction<Group> scratch) {
        static Named linked(String name, Function<AlgorithmContext, Algorithm> factory) {
            return new Named(name, factory, Links::scratchBytes);
        }

        static Named chunked(String name, Function<AlgorithmContext, Algorithm> factory) {
            return new Named(name, factory, ChunkedReduce::scratchBytes);
        }

        static Named flagged(String name, Function<AlgorithmContext, Algorithm> factory) {
            return new Named(name, factory, DisseminationBarrier::scratchBytes);
        }

        Candidate offer(Collective collective, Group group) {
            return Candidate.of(name, collective, factory).withScratch(scratch.applyAsLong(group));
        }
    }

    /** A parameter and what it chooses from. The order gives the numbers, which are Open MPI's where it has any. */
    private record Menu(Param<String> param, List<Named> algorithms) {
        static Menu of(String collective, String byDefault, Named... algorithms) {
            List<String> names = Stream.of(algorithms).map(Named::name).toList();
            return new Menu(
                    Param.choice(collective + "_alg", byDefault, names)
                            .level(Level.TUNER_BASIC)
                            .sameOnAllPes()
                            .help("The " + collective + " algorithm, by name or number."),
                    List.of(algorithms));
        }

        /** The chosen one, and the others for rules to ask for. */
        void offer(Collective collective, Group group, Settings settings, List<Candidate> candidates) {
            for (Named named : algorithms) {
                Candidate candidate = named.offer(collective, group);
                candidates.add(named.name().equals(settings.get(param)) ? candidate : candidate.onRequest());
            }
        }
    }

    private static final Param<Integer> PRIORITY = Param.priority(75);
    private static final Menu BARRIER = Menu.of(
            "barrier",
            "adaptive",
            Named.linked("central_counter", CentralCounterBarrier::new),
            Named.linked("tournament", TournamentBarrier::new),
            Named.linked("recursive_doubling", RecursiveDoublingBarrier::new),
            Named.flagged("dissemination", DisseminationBarrier::new),
            Named.linked("basic", LinearBarrier::new),
            new Named(
                    "adaptive",
                    BasicComponent::adaptiveBarrier,
                    group -> Math.max(Links.scratchBytes(group), DisseminationBarrier.scratchBytes(group))));
    private static final Menu BROADCAST = Menu.of(
            "broadcast",
            "binomial",
            Named.linked("central_counter", CentralBroadcast::new),
            Named.linked("binomial", BinomialBroadcast::new));
    private static final Menu COLLECT = Menu.of(
            "collect",
            "recursive_doubling",
            Named.linked("central_counter", CentralCollect::new),
            Named.linked("tournament", TournamentCollect::new),
            Named.linked("recursive_doubling", RecursiveDoublingCollect::new),
            Named.linked("ring", RingCollect::new));
    private static final Menu REDUCE = Menu.of(
            "reduce",
            "recursive_doubling",
            Named.chunked("central_counter", CentralReduce::new),
            Named.chunked("tournament", TournamentReduce::new),
            Named.chunked("recursive_doubling", RecursiveDoublingReduce::new),
            Named.chunked("linear", LinearReduce::new),
            Named.chunked("log", LogReduce::new),
            Named.chunked("ring", RingReduce::new),
            Named.chunked("rabenseifner", RabenseifnerReduce::new));
    private static final Menu ALLTOALL = Menu.of(
            "alltoall",
            "linear",
            Named.flagged("linear", LinearAlltoall::new),
            Named.linked("pairwise", PairwiseAlltoall::new));

    /** For {@link ServiceLoader}. */
    public BasicComponent() {}

    /** Recursive doubling talks to half as many peers, but takes two more steps unless the size is a power of two. */
    private static Algorithm adaptiveBarrier(AlgorithmContext context) {
        return Integer.bitCount(context.group().nPes()) == 1
                ? new RecursiveDoublingBarrier(context)
                : new DisseminationBarrier(context);
    }

    @Override
    public String name() {
        return "basic";
    }

    @Override
    public List<Param<?>> parameters() {
        return List.of(PRIORITY, BARRIER.param(), BROADCAST.param(), COLLECT.param(), REDUCE.param(), ALLTOALL.param());
    }

    @Override
    public Offer<List<Candidate>> query(Group group, Settings settings) {
        List<Candidate> candidates = new ArrayList<>();
        ALLTOALL.offer(Collective.ALLTOALL, group, settings, candidates);
        ALLTOALL.offer(Collective.ALLTOALLS, group, settings, candidates);
        BROADCAST.offer(Collective.BROADCAST, group, settings, candidates);
        COLLECT.offer(Collective.FCOLLECT, group, settings, candidates);
        COLLECT.offer(Collective.COLLECT, group, settings, candidates);
        BARRIER.offer(Collective.BARRIER, group, settings, candidates);
        // Those only put and get, so they serve device arrays too.
        candidates.addAll(candidates.stream()
                .map(candidate -> candidate.in(MemorySpace.DEVICE))
                .toList());
        REDUCE.offer(Collective.REDUCE, group, settings, candidates);
        for (Collective collective : List.of(Collective.REDUCE_SCATTER, Collective.INSCAN, Collective.EXSCAN)) {
            candidates.add(Named.flagged("linear", context -> new LinearFold(context, collective))
                    .offer(collective, group));
        }
        return Offer.of(settings.get(PRIORITY), () -> candidates);
    }
}
