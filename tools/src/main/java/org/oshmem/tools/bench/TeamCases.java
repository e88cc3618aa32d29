package org.oshmem.tools.bench;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.LongConsumer;
import java.util.function.LongToDoubleFunction;
import org.oshmem.Op;
import org.oshmem.SymmetricDoubles;
import org.oshmem.Team;
import org.oshmem.spi.Collective;

/** The cases on which algorithms are compared: one for each collective, usable with any team and memory space. */
final class TeamCases {
    private static final Map<Collective, Case> ALL = all();

    private TeamCases() {}

    /** A loop of calls, and what they should leave at each index of dest. */
    private record Calls(LongConsumer loop, SymmetricDoubles dest, LongToDoubleFunction expected) implements Case.Row {
        @Override
        public void run(long iterations) {
            loop.accept(iterations);
        }

        @Override
        public boolean isRight() {
            return Buffers.holds(dest, expected);
        }
    }

    private interface Call {
        void make(Team team, SymmetricDoubles dest, SymmetricDoubles source, long count);
    }

    private static Map<Collective, Case> all() {
        Map<Collective, Case> all = new LinkedHashMap<>();
        all.put(
                Collective.BARRIER,
                new Case("barrier", 0, 1, row -> calls(row, 0, 0, (team, _, _, _) -> team.sync(), _ -> 0)));
        all.put(Collective.ALLTOALL, Case.sized("alltoall", CollectiveCases.Alltoall::new));
        all.put(Collective.ALLTOALLS, Case.sized("alltoalls", CollectiveCases.Alltoalls::new));
        all.put(Collective.ALLTOALLV, Case.sized("alltoallv", CollectiveCases.Alltoallv::new));
        all.put(Collective.BROADCAST, Case.sized("broadcast", CollectiveCases.TeamBroadcast::new));
        all.put(Collective.FCOLLECT, Case.sized("fcollect", CollectiveCases.Fcollect::new));
        all.put(
                Collective.COLLECT,
                Case.sized(
                        "collect",
                        row -> calls(
                                row,
                                row.nPes,
                                1,
                                Team::collect,
                                i -> Buffers.pattern((int) (i / row.words), i % row.words))));
        all.put(Collective.REDUCE, Case.sized("allreduce", CollectiveCases.Allreduce::new));
        all.put(
                Collective.REDUCE_SCATTER,
                Case.sized(
                        "reduce_scatter",
                        row -> calls(
                                row,
                                1,
                                row.nPes,
                                (team, dest, source, count) -> team.reduceScatter(Op.SUM, dest, source, count),
                                i -> Buffers.sum(row.nPes, row.me * row.words + i))));
        all.put(
                Collective.INSCAN,
                Case.sized(
                        "inscan",
                        row -> calls(
                                row,
                                1,
                                1,
                                (team, dest, source, count) -> team.inscan(Op.SUM, dest, source, count),
                                i -> Buffers.sum(row.me + 1, i))));
        all.put(
                Collective.EXSCAN,
                Case.sized(
                        "exscan",
                        row -> calls(
                                row,
                                1,
                                1,
                                (team, dest, source, count) -> team.exscan(Op.SUM, dest, source, count),
                                i -> Buffers.sum(row.me, i))));
        all.put(Collective.GATHER, Case.sized("gather", RootedCases.Gather::new));
        all.put(Collective.SCATTER, Case.sized("scatter", RootedCases.Scatter::new));
        all.put(Collective.REDUCE_TO, Case.sized("reduce_to", RootedCases.ReduceTo::new));
        return all;
    }

    private static Calls calls(
            Buffers row, int destBlocks, int sourceBlocks, Call call, LongToDoubleFunction expected) {
        SymmetricDoubles dest = row.dest(destBlocks * row.words);
        SymmetricDoubles source = row.source(sourceBlocks * row.words);
        LongConsumer loop = iterations -> {
            for (long i = 0; i < iterations; i++) {
                call.make(row.team, dest, source, row.words);
            }
        };
        return new Calls(loop, dest, expected);
    }

    static List<String> names() {
        return ALL.values().stream().map(Case::name).toList();
    }

    /** Accepts the collective's name "reduce" for the case "allreduce". */
    static String canonical(String name) {
        return name.equals(Collective.REDUCE.toString()) ? "allreduce" : name;
    }

    static Map<Collective, Case> named(List<String> names, boolean onDevice) {
        Map<Collective, Case> chosen = new LinkedHashMap<>(ALL);
        chosen.values().removeIf(kind -> !names.contains(kind.name()));
        if (onDevice) {
            chosen.remove(Collective.ALLTOALLV); // a blocking one reaches no algorithm there
        }
        return chosen;
    }
}
