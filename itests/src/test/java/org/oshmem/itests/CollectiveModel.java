package org.oshmem.itests;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.ByteArrayOutputStream;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.oshmem.Allocator;
import org.oshmem.ElementType;
import org.oshmem.MemorySpace;
import org.oshmem.NonBlockingTeam;
import org.oshmem.Op;
import org.oshmem.Request;
import org.oshmem.Span;
import org.oshmem.Symmetric;
import org.oshmem.Team;

/** Random collectives of every kind, back to back on the same arrays, each compared with a sequential model. */
final class CollectiveModel {
    enum Kind {
        BROADCAST,
        FCOLLECT,
        COLLECT,
        ALLTOALL,
        ALLTOALLV,
        BARRIER,
        REDUCE,
        REDUCE_SCATTER,
        INSCAN,
        EXSCAN
    }

    static final List<Kind> EVERY_KIND = List.of(Kind.values());

    private static final int GUARD = 7;

    private final int maxCount;
    private StreamCalls onStream;

    private final Map<ElementType<?>, List<Symmetric<?>>> arrays = new HashMap<>();

    /** Collective on the world. */
    CollectiveModel(Allocator allocator, int nPes) {
        this(allocator, nPes, 5000);
    }

    /** From now on the calls go to a stream. */
    CollectiveModel on(StreamCalls calls) {
        onStream = calls;
        return this;
    }

    CollectiveModel(Allocator allocator, int nPes, int maxCount) {
        this.maxCount = maxCount;
        for (ElementType<?> type : Raw.TYPES) {
            long length = (long) nPes * maxCount + 2 * GUARD;
            arrays.put(type, List.of(allocator.malloc(type, length), allocator.malloc(type, length)));
        }
    }

    void check(Team team, long seed, List<Kind> kinds, int calls) {
        Random shared = new Random(seed);
        Random own = new Random(seed + 1 + team.myPe());
        List<ReductionModel> reductions = ReductionModel.all();
        for (int call = 0; call < calls; call++) {
            ReductionModel reduction = reductions.get(shared.nextInt(reductions.size()));
            int count = call < kinds.size() ? 0 : shared.nextInt(1 + (maxCount >> shared.nextInt(13)));
            check(team, kinds.get(call % kinds.size()), reduction, reduction.type(), count, shared.nextLong(), own);
        }
    }

    void checkEveryReduction(Team team, int count) {
        for (ReductionModel reduction : ReductionModel.all()) {
            check(team, Kind.REDUCE, reduction, reduction.type(), count, count, new Random(team.myPe()));
        }
    }

    void checkEveryKind(Team team, int count) {
        ReductionModel sum = new ReductionModel(ElementType.INT, Op.SUM);
        EVERY_KIND.forEach(kind ->
                check(team, kind, sum, sum.type(), count, count + EVERY_KIND.indexOf(kind), new Random(team.myPe())));
    }

    @SuppressWarnings("unchecked")
    private <T> void check(
            Team team, Kind wanted, ReductionModel model, ElementType<T> type, int wantedCount, long seed, Random own) {
        Random shared = new Random(seed);
        Op op = model.op();
        Kind kind = op.plain() == Op.AVG && (wanted == Kind.INSCAN || wanted == Kind.EXSCAN) ? Kind.REDUCE : wanted;
        int me = team.myPe(), n = team.nPes(), width = type.bytes(), root = shared.nextInt(n);
        int count = op.plain() == Op.COMPLEX_PROD ? wantedCount & -2 : wantedCount;
        int[][] counts = Stream.generate(() ->
                        shared.ints(n, 0, 3).map(third -> third * count / 2).toArray())
                .limit(n)
                .toArray(int[][]::new);
        boolean inPlace =
                Set.of(Kind.BROADCAST, Kind.REDUCE, Kind.INSCAN, Kind.EXSCAN).contains(kind) && shared.nextInt(3) == 0;
        int blocks = Set.of(Kind.ALLTOALL, Kind.ALLTOALLV, Kind.REDUCE_SCATTER).contains(kind) ? n : 1;
        List<byte[]> inputs = IntStream.range(0, n)
                .mapToObj(pe -> model.input(seed, pe, blocks * count))
                .toList();

        ByteArrayOutputStream result = new ByteArrayOutputStream();
        switch (kind) {
            case BROADCAST -> result.writeBytes(inputs.get(root));
            case FCOLLECT -> inputs.forEach(result::writeBytes);
            case COLLECT -> IntStream.range(0, n).forEach(pe -> result.write(inputs.get(pe), 0, counts[pe][0] * width));
            case ALLTOALL -> inputs.forEach(input -> result.write(input, me * count * width, count * width));
            case ALLTOALLV ->
                IntStream.range(0, n)
                        .forEach(pe -> result.write(
                                inputs.get(pe),
                                IntStream.of(counts[pe]).limit(me).sum() * width,
                                counts[pe][me] * width));
            case REDUCE -> result.writeBytes(model.fold(inputs, 0, count));
            case REDUCE_SCATTER -> result.writeBytes(model.fold(inputs, me * count, count));
            case INSCAN -> result.writeBytes(model.fold(inputs.subList(0, me + 1), 0, count));
            case EXSCAN -> result.writeBytes(model.fold(inputs.subList(0, me), 0, count));
            case BARRIER -> {}
        }

        int start = 1 + shared.nextInt(GUARD - 1), length = result.size() / width;
        Symmetric<T> guarded = (Symmetric<T>) arrays.get(type).get(0).slice(0, start + length + GUARD);
        Symmetric<T> dest = guarded.slice(start, length);
        Symmetric<T> source = inPlace
                ? dest
                : (Symmetric<T>) arrays.get(type).get(1).slice(shared.nextInt(GUARD), (long) blocks * count);
        byte[] expected = Raw.random(~seed, me, (int) guarded.length() * width);
        Raw.write(guarded, expected);
        Raw.write(source, inputs.get(me));
        System.arraycopy(result.toByteArray(), 0, expected, start * width, result.size());
        TestJob.dawdle(own);

        NonBlockingTeam later = own.nextInt(5) == 0 ? team.nonBlocking() : null;
        long[] sendCounts = IntStream.of(counts[me]).asLongStream().toArray(), recvCounts = new long[n];
        Span<T> anySource =
                own.nextBoolean() || source.space() != MemorySpace.HOST ? source : Raw.span(type, inputs.get(me));
        if (onStream != null) {
            Symmetric<T> roomy = (Symmetric<T>) arrays.get(type).get(0).slice(start, (long) n * count);
            onStream.run(team, sendCounts, recvCounts, (ordered, sent, received) -> {
                switch (kind) {
                    case BROADCAST -> ordered.broadcast(dest, source, count, root);
                    case FCOLLECT -> ordered.fcollect(dest, source, count);
                    case COLLECT ->
                        assertThat(ordered.collect(dest, source, counts[me][0])).isEqualTo(length);
                    case ALLTOALL -> ordered.alltoall(dest, source, count);
                    case ALLTOALLV -> ordered.alltoallv(roomy, received, source, sent);
                    case REDUCE -> ordered.reduce(op, dest, source, count);
                    case REDUCE_SCATTER -> ordered.reduceScatter(op, dest, source, count);
                    case INSCAN -> ordered.inscan(op, dest, source, count);
                    case EXSCAN -> ordered.exscan(op, dest, source, count);
                    case BARRIER -> ordered.barrier();
                }
            });
        } else if (later == null) {
            switch (kind) {
                case BROADCAST -> team.broadcast(dest, source, count, root);
                case FCOLLECT -> team.fcollect(dest, source, count);
                case COLLECT ->
                    assertThat(team.collect(dest, source, counts[me][0])).isEqualTo(length);
                case ALLTOALL -> team.alltoall(dest, source, count);
                case ALLTOALLV -> team.alltoallv(dest, recvCounts, anySource, sendCounts);
                case REDUCE -> team.reduce(op, dest, source, count);
                case REDUCE_SCATTER -> team.reduceScatter(op, dest, source, count);
                case INSCAN -> team.inscan(op, dest, source, count);
                case EXSCAN -> team.exscan(op, dest, source, count);
                case BARRIER -> team.barrier();
            }
        } else {
            Request request = switch (kind) {
                case BROADCAST -> later.broadcast(dest, source, count, root);
                case FCOLLECT -> later.fcollect(dest, source, count);
                case COLLECT -> later.collect(dest, source, counts[me][0]);
                case ALLTOALL -> later.alltoall(dest, source, count);
                case ALLTOALLV -> later.alltoallv(dest, recvCounts, anySource, sendCounts);
                case REDUCE -> later.reduce(op, dest, source, count);
                case REDUCE_SCATTER -> later.reduceScatter(op, dest, source, count);
                case INSCAN -> later.inscan(op, dest, source, count);
                case EXSCAN -> later.exscan(op, dest, source, count);
                case BARRIER -> later.barrier();
            };
            request.await();
        }

        // Both arrays are this PE's again at once: a peer that still read one would get zeros.
        byte[] actual = Raw.read(guarded);
        byte[] after = Raw.read(source);
        Raw.write(guarded, new byte[actual.length]);
        Raw.write(source, new byte[after.length]);
        String what =
                "%s of %d %ss, %s, root %d, in place %s, seed %d".formatted(kind, count, type, op, root, inPlace, seed);
        Raw.assertSame(
                kind.compareTo(Kind.REDUCE) >= 0 ? model.canonical(actual, start, length) : actual, expected, what);
        Raw.assertSame(after, inPlace ? after : inputs.get(me), "the source of " + what);
        if (kind == Kind.ALLTOALLV) {
            assertThat(recvCounts)
                    .containsExactly(Stream.of(counts).mapToLong(row -> row[me]).toArray());
        }
    }
}
