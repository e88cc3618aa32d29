package org.oshmem.itests.model;

import java.util.List;
import java.util.Random;
import org.oshmem.Allocator;
import org.oshmem.ElementType;
import org.oshmem.Op;
import org.oshmem.Team;
import org.oshmem.spi.Collective;
import org.oshmem.testkit.model.CollectiveOracle;
import org.oshmem.testkit.model.Reduction;
import org.oshmem.testkit.model.Step;

/** Random collectives of every kind for the test kit's model, in jobs that its suites do not run. */
public final class CollectiveModel {
    public enum Kind {
        BROADCAST,
        FCOLLECT,
        COLLECT,
        ALLTOALL,
        ALLTOALLV,
        BARRIER,
        REDUCE,
        REDUCE_SCATTER,
        INSCAN,
        EXSCAN;

        Collective collective() {
            return Collective.all().stream()
                    .filter(kind -> kind.toString().equalsIgnoreCase(name()))
                    .findFirst()
                    .orElseThrow();
        }
    }

    public static final List<Kind> EVERY_KIND = List.of(Kind.values());
    private static final Reduction SUM = new Reduction(ElementType.INT, Op.SUM);

    private final int maxCount;
    private final CollectiveOracle oracle;
    private StreamCalls onStream;

    /** Collective on the world. */
    public CollectiveModel(Allocator allocator, int nPes) {
        this(allocator, nPes, 5000);
    }

    public CollectiveModel(Allocator allocator, int nPes, int maxCount) {
        this.maxCount = maxCount;
        this.oracle =
                new CollectiveOracle(allocator, _ -> new Step(Collective.ALLTOALL, SUM, maxCount, 0).extent(nPes));
    }

    /** From now on the calls go to a stream. */
    public CollectiveModel on(StreamCalls calls) {
        onStream = calls;
        return this;
    }

    public void check(Team team, long seed, List<Kind> kinds, int calls) {
        Random shared = new Random(seed), own = new Random(seed + 1 + team.myPe());
        List<Reduction> reductions = Reduction.allExtreme();
        for (int call = 0; call < calls; call++) {
            Reduction reduction = reductions.get(shared.nextInt(reductions.size()));
            int count = call < kinds.size() ? 0 : shared.nextInt(1 + (maxCount >> shared.nextInt(13)));
            check(
                    team,
                    new Step(kinds.get(call % kinds.size()).collective(), reduction, count, shared.nextLong()),
                    own);
        }
    }

    public void checkEveryReduction(Team team, int count) {
        Random own = new Random(team.myPe());
        Reduction.allExtreme()
                .forEach(reduction -> check(team, new Step(Collective.REDUCE, reduction, count, count), own));
    }

    public void checkEveryKind(Team team, int count) {
        Random own = new Random(team.myPe());
        EVERY_KIND.forEach(
                kind -> check(team, new Step(kind.collective(), SUM, count, count + EVERY_KIND.indexOf(kind)), own));
    }

    private void check(Team team, Step step, Random own) {
        oracle.check(team, step, own, call -> {
            if (onStream == null) {
                call.callOn(team, own);
            } else {
                onStream.run(team, call.sendCounts(), call.recvCounts(), call::enqueueOn);
            }
        });
    }
}
