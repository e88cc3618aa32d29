package org.oshmem.scoll.device.piped;

import static org.assertj.core.api.Assertions.assertThat;
import static org.oshmem.scoll.device.piped.ModelJob.DEST;
import static org.oshmem.scoll.device.piped.ModelJob.SOURCE;

import java.nio.ByteBuffer;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.function.IntBinaryOperator;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.oshmem.MemorySpace;
import org.oshmem.Op;
import org.oshmem.spi.Collective;

class PipedAlgorithmsTest {
    private static final Set<Collective> UNEQUAL = Set.of(Collective.COLLECT, Collective.GATHER, Collective.SCATTER);
    private static final Set<Collective> MAY_BE_IN_PLACE =
            Set.of(Collective.BROADCAST, Collective.REDUCE, Collective.INSCAN, Collective.EXSCAN);

    static List<Collective> withData() {
        return Collective.in(MemorySpace.DEVICE).stream()
                .filter(kind -> kind != Collective.BARRIER && kind != Collective.ALLTOALLV)
                .toList();
    }

    /** The islands are of any sizes and interleaved. The first team has 40 members, which all map each other. */
    private static int[] randomIslands(int seed, Random random) {
        return seed == 0
                ? new int[40]
                : random.ints(1 + random.nextInt(11), 0, 1 + random.nextInt(5)).toArray();
    }

    @ParameterizedTest
    @MethodSource("withData")
    void everyLayoutGivesTheResultOfTheSequentialModel(Collective kind) {
        for (int seed = 0; seed < 30; seed++) {
            Random random = new Random(seed * 31L + kind.index());
            int[] islands = randomIslands(seed, random);
            int n = islands.length, root = random.nextInt(n), stride = kind == Collective.ALLTOALLS ? 2 : 1;
            int count = random.nextInt(kind == Collective.BROADCAST ? 20_000 : 1 + (1500 >> random.nextInt(8)));
            long[] starts = new long[n + 1];
            for (int member = 0; member < n; member++) {
                starts[member + 1] = starts[member] + 2L * (UNEQUAL.contains(kind) ? random.nextInt(count + 1) : count);
            }
            boolean isInPlace = MAY_BE_IN_PLACE.contains(kind) && random.nextBoolean();
            ModelJob job = new ModelJob(islands, (int) Reductions.leastBufferBytes(n) << random.nextInt(3, 8));
            int used = Math.max(2 * count, kind == Collective.BROADCAST ? 0 : 2 * n * count * stride);
            byte[] bytes = new byte[used];
            for (ModelJob.Member member : job.members) {
                random.nextBytes(bytes);
                member.memory.put(SOURCE, bytes);
            }
            List<ByteBuffer> before = job.members.stream()
                    .map(member -> ByteBuffer.wrap(member.memory.array().clone()))
                    .toList();
            job.run(kind, List.of(Op.SUM, Op.SUM.bf16(), Op.AVG).get(seed % 3), count, root, stride, isInPlace, starts);
            job.finish();
            for (ModelJob.Member member : job.members) {
                ByteBuffer expected =
                        ByteBuffer.wrap(before.get(member.me).array().clone());
                short[] result = model(
                        kind,
                        member.me,
                        n,
                        count,
                        root,
                        stride,
                        starts,
                        (pe, i) -> before.get(pe).getShort(SOURCE + 2 * i));
                for (int i = 0; i < result.length; i++) {
                    expected.putShort((isInPlace ? SOURCE : DEST) + 2 * i * stride, result[i]);
                }
                assertThat(member.memory.slice(0, ModelJob.BUFFER).mismatch(expected.slice(0, ModelJob.BUFFER)))
                        .as("the first wrong byte on member %d with seed %d", member.me, seed)
                        .isEqualTo(-1);
            }
        }
    }

    /** A member's destination. {@code source} gives an element by member and index. */
    private static short[] model(
            Collective kind, int me, int n, int count, int root, int stride, long[] starts, IntBinaryOperator source) {
        IntBinaryOperator sum = (members, i) ->
                IntStream.range(0, members).map(pe -> source.applyAsInt(pe, i)).sum();
        IntStream own = IntStream.range(0, count);
        IntStream all = IntStream.range(0, n)
                .flatMap(pe -> IntStream.range(0, (int) (starts[pe + 1] - starts[pe]) / 2)
                        .map(i -> source.applyAsInt(pe, i)));
        int[] values = (switch (kind.toString()) {
                    case "broadcast" -> own.map(i -> source.applyAsInt(root, i));
                    case "fcollect", "collect" -> all;
                    case "gather" -> me == root ? all : IntStream.empty();
                    case "scatter" ->
                        IntStream.range((int) starts[me] / 2, (int) starts[me + 1] / 2)
                                .map(i -> source.applyAsInt(root, i));
                    case "alltoall", "alltoalls" ->
                        IntStream.range(0, n * count)
                                .map(i -> source.applyAsInt(i / count, (me * count + i % count) * stride));
                    case "reduce" -> own.map(i -> sum.applyAsInt(n, i));
                    case "reduce_to" -> own.filter(_ -> me == root).map(i -> sum.applyAsInt(n, i));
                    case "reduce_scatter" -> own.map(i -> sum.applyAsInt(n, me * count + i));
                    case "inscan" -> own.map(i -> sum.applyAsInt(me + 1, i));
                    case "exscan" -> own.map(i -> sum.applyAsInt(me, i));
                    default -> throw new AssertionError(kind);
                })
                .toArray();
        short[] shorts = new short[values.length];
        IntStream.range(0, values.length).forEach(i -> shorts[i] = (short) values[i]);
        return shorts;
    }

    @Test
    void nobodyLeavesABarrierBeforeAllHaveCome() {
        for (int seed = 0; seed < 30; seed++) {
            Random random = new Random(seed);
            int[] islands = randomIslands(seed, random);
            ModelJob job = new ModelJob(islands, 4096);
            job.run(Collective.BARRIER, Op.SUM, 0, 0, 1, false, new long[0]);
            assertThat(job.advanceWithout(random.nextInt(islands.length))).isEmpty();
            job.finish();
        }
    }

    /** On 4 islands of 4. The limits are in hundredths of the largest array: on any GPU's links, and on its network card. */
    @ParameterizedTest
    @CsvSource({
        "broadcast,130,85",
        "fcollect,100,20",
        "reduce,200,40",
        "reduce_scatter,100,20",
        "reduce_to,105,25",
        "inscan,200,155"
    })
    void noLinkCarriesACopyForEachMember(String name, int onLinks, int onNetwork) {
        Collective kind = withData().stream()
                .filter(each -> each.toString().equals(name))
                .findFirst()
                .orElseThrow();
        int n = 16, bytes = 1 << 17;
        int count = bytes / 2 / (kind == Collective.FCOLLECT || kind == Collective.REDUCE_SCATTER ? n : 1);
        ModelJob job = new ModelJob(IntStream.range(0, n).map(pe -> pe / 4).toArray(), 1 << 18);
        job.run(
                kind,
                Op.SUM,
                count,
                5,
                1,
                false,
                LongStream.rangeClosed(0, n).map(pe -> pe * 2 * count).toArray());
        job.finish();
        assertThat(LongStream.of(job.sent).max().orElseThrow() * 100 / bytes).isBetween(1L, (long) onLinks);
        assertThat(LongStream.of(job.sentAway).max().orElseThrow() * 100 / bytes)
                .isBetween(1L, (long) onNetwork);
    }
}
