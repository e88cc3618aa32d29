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

/** Offers an algorithm for every collective and size, as the fallback when no other component has one. */
public final class BasicComponent implements ScollComponent {
    /** An algorithm by the name that users give, and the scratch memory that it needs. */
    private record NamedAlgorithm(
            String name, Function<AlgorithmContext, Algorithm> factory, ToLongFunction<Group> scratch) {
        static NamedAlgorithm signalling(String name, Function<AlgorithmContext, Algorithm> factory) {
            return new NamedAlgorithm(name, factory, SignallingAlgorithm::scratchBytes);
        }

        static NamedAlgorithm chunked(String name, Function<AlgorithmContext, Algorithm> factory) {
            return new NamedAlgorithm(name, factory, ChunkedReduce::scratchBytes);
        }

        static NamedAlgorithm withBarrier(String name, Function<AlgorithmContext, Algorithm> factory) {
            return new NamedAlgorithm(name, factory, DisseminationBarrier::scratchBytes);
        }

        Candidate offer(Collective collective, Group group) {
            return Candidate.of(name, collective, factory).withScratch(scratch.applyAsLong(group));
        }
    }

    /**
     * A parameter and the algorithms that it chooses from. Users may also choose by position in the list, so the order
     * follows Open MPI's numbering where there is one.
     */
    private record AlgorithmChoice(Param<String> param, List<NamedAlgorithm> algorithms) {
        static AlgorithmChoice of(String collective, String byDefault, NamedAlgorithm... algorithms) {
            List<String> names = Stream.of(algorithms).map(NamedAlgorithm::name).toList();
            return new AlgorithmChoice(
                    Param.choice(collective + "_alg", byDefault, names)
                            .level(Level.TUNER_BASIC)
                            .sameOnAllPes()
                            .help("The " + collective + " algorithm, by name or number."),
                    List.of(algorithms));
        }

        /** Offers the chosen algorithm as the default, and the others only for rules that name them. */
        void offer(Collective collective, Group group, Settings settings, List<Candidate> candidates) {
            for (NamedAlgorithm named : algorithms) {
                Candidate candidate = named.offer(collective, group);
                candidates.add(named.name().equals(settings.get(param)) ? candidate : candidate.onRequest());
            }
        }
    }

    private static final Param<Integer> PRIORITY = Param.priority(75);
    private static final AlgorithmChoice BARRIER = AlgorithmChoice.of(
            "barrier",
            "adaptive",
            NamedAlgorithm.signalling("central_counter", CentralCounterBarrier::new),
            NamedAlgorithm.signalling("tournament", TournamentBarrier::new),
            NamedAlgorithm.signalling("recursive_doubling", RecursiveDoublingBarrier::new),
            NamedAlgorithm.withBarrier("dissemination", DisseminationBarrier::new),
            NamedAlgorithm.signalling("basic", LinearBarrier::new),
            new NamedAlgorithm(
                    "adaptive",
                    BasicComponent::adaptiveBarrier,
                    group -> Math.max(
                            SignallingAlgorithm.scratchBytes(group), DisseminationBarrier.scratchBytes(group))));
    private static final AlgorithmChoice BROADCAST = AlgorithmChoice.of(
            "broadcast",
            "binomial",
            NamedAlgorithm.signalling("central_counter", CentralBroadcast::new),
            NamedAlgorithm.signalling("binomial", BinomialBroadcast::new));
    private static final AlgorithmChoice COLLECT = AlgorithmChoice.of(
            "collect",
            "recursive_doubling",
            NamedAlgorithm.signalling("central_counter", CentralCollect::new),
            NamedAlgorithm.signalling("tournament", TournamentCollect::new),
            NamedAlgorithm.signalling("recursive_doubling", RecursiveDoublingCollect::new),
            NamedAlgorithm.signalling("ring", RingCollect::new));
    private static final AlgorithmChoice REDUCE = AlgorithmChoice.of(
            "reduce",
            "recursive_doubling",
            NamedAlgorithm.chunked("central_counter", CentralReduce::new),
            NamedAlgorithm.chunked("tournament", TournamentReduce::new),
            NamedAlgorithm.chunked("recursive_doubling", RecursiveDoublingReduce::new),
            NamedAlgorithm.chunked("linear", LinearReduce::new),
            NamedAlgorithm.chunked("log", LogReduce::new),
            NamedAlgorithm.chunked("ring", RingReduce::new),
            NamedAlgorithm.chunked("rabenseifner", RabenseifnerReduce::new));
    private static final AlgorithmChoice ALLTOALL = AlgorithmChoice.of(
            "alltoall",
            "linear",
            NamedAlgorithm.withBarrier("linear", LinearAlltoall::new),
            NamedAlgorithm.signalling("pairwise", PairwiseAlltoall::new));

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
        List<Param<?>> all = new ArrayList<>(List.of(
                PRIORITY, BARRIER.param(), BROADCAST.param(), COLLECT.param(), REDUCE.param(), ALLTOALL.param()));
        all.addAll(RootedOffers.PARAMETERS);
        return List.copyOf(all);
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
        // The algorithms above only put and get, and never compute on the data, so they serve device arrays too.
        candidates.addAll(candidates.stream()
                .map(candidate -> candidate.in(MemorySpace.DEVICE))
                .toList());
        REDUCE.offer(Collective.REDUCE, group, settings, candidates);
        for (Collective collective : List.of(Collective.REDUCE_SCATTER, Collective.INSCAN, Collective.EXSCAN)) {
            candidates.add(NamedAlgorithm.withBarrier("linear", context -> new LinearFold(context, collective))
                    .offer(collective, group));
        }
        candidates.add(Candidate.of(
                        "linear",
                        Collective.ALLTOALLV,
                        _ -> call -> call.blocks().exchangeAll())
                .forAnySpans());
        candidates.add(
                Candidate.of("pairwise", Collective.ALLTOALLV, _ -> new PairwiseAlltoallv(group.myPe(), group.nPes()))
                        .forAnySpans()
                        .onRequest());
        new RootedOffers(group, settings).addTo(candidates);
        return Offer.of(settings.get(PRIORITY), () -> candidates);
    }
}
