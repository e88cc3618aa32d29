package org.oshmem.itests.api;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.IntUnaryOperator;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.oshmem.ElementType;
import org.oshmem.Op;
import org.oshmem.Shmem;
import org.oshmem.ShmemException;
import org.oshmem.SymmetricLongs;
import org.oshmem.itests.fake.TrialComponent;
import org.oshmem.itests.support.TestJob;
import org.oshmem.spi.Algorithm;
import org.oshmem.spi.AlgorithmContext;
import org.oshmem.spi.Call;
import org.oshmem.spi.Candidate;
import org.oshmem.spi.Collective;
import org.oshmem.spi.Subgroup;

/** What a plugin learns of a team's places, and the subgroups that it makes. */
class CompositionTest {
    private static final String THREE_LEVELS = "spml_chaos_hosts=2 shmem_base_pretend_numa_nodes=2";

    private static void runReduce(int nPes, String settings, Function<AlgorithmContext, Algorithm> factory) {
        TrialComponent.run(
                nPes,
                settings,
                group -> group.nPes() < nPes
                        ? List.of()
                        : List.of(
                                Candidate.of("mine", Collective.REDUCE, factory).withScratch(64)),
                CompositionTest::sums);
    }

    private static void sums(Shmem shmem) {
        SymmetricLongs values = shmem.mallocLongs(3);
        for (int round = 1; round < 4; round++) {
            values.fill((long) round << shmem.myPe());
            shmem.world().reduce(Op.SUM, values, values, 3);
            assertThat(values.toArray()).containsOnly(round * ((1L << shmem.nPes()) - 1));
        }
    }

    private static void reduceOn(Subgroup subgroup, Call call) {
        subgroup.reduce(
                call.op(),
                call.type(),
                call.dest(),
                call.destOffset(),
                call.source(),
                call.sourceOffset(),
                call.count());
    }

    private static int[] all(int n, IntUnaryOperator of) {
        return IntStream.range(0, n).map(of).toArray();
    }

    @Test
    void aSubgroupKeepsItsMembersOrderAndPlaces() {
        runReduce(8, "spml_chaos_hosts=3 shmem_base_pretend_numa_nodes=2 shmem_base_pretend_racks=2", context -> {
            assertThat(all(8, context.group()::numaOf)).containsExactly(0, 1, 2, 3, 4, 5, 0, 1);
            assertThat(all(8, context.group()::rackOf)).containsExactly(0, 1, 0, 0, 1, 0, 0, 1);
            Subgroup odd = context.subgroup(pe -> pe % 2 - 1);
            assertThat(odd == null).isEqualTo(context.group().myPe() % 2 == 0);
            if (odd != null) {
                assertThat(all(4, odd::teamPe)).containsExactly(1, 3, 5, 7);
                assertThat(all(4, odd.group()::socketOf)).containsExactly(1, 3, 5, 1);
                assertThat(odd.group().myPe()).isEqualTo(context.group().myPe() / 2);
            }
            assertThat(context.subgroup(pe -> pe % 2 == 0 ? -7 : 9)).isSameAs(odd);
            assertThat(context.allGather(new byte[context.group().myPe()]))
                    .extracting(bytes -> bytes.length)
                    .containsExactly(0, 1, 2, 3, 4, 5, 6, 7);
            return context.next();
        });
    }

    @Test
    void rowsAndThenColumnsMakeAReduce() {
        runReduce(6, THREE_LEVELS, context -> {
            Subgroup row = context.subgroup(pe -> pe / 3), column = context.subgroup(pe -> pe % 3);
            return call -> {
                reduceOn(row, call);
                column.barrier();
                reduceOn(column, call);
            };
        });
    }

    @Test
    void aCallOnAllMembersPassesOverThoseThatLedToIt() {
        AtomicInteger calls = new AtomicInteger();
        Function<AlgorithmContext, Algorithm> viaWholeTeam = context -> {
            Subgroup whole = context.subgroup(_ -> 0);
            return call -> {
                calls.incrementAndGet();
                reduceOn(whole, call);
            };
        };
        TrialComponent.run(
                3,
                "",
                _ -> List.of(
                        Candidate.of("one", Collective.REDUCE, viaWholeTeam),
                        Candidate.of("two", Collective.REDUCE, viaWholeTeam)),
                CompositionTest::sums);
        assertThat(calls).as("2 algorithms, 3 members, 3 calls").hasValue(18);
    }

    @Test
    void aRuleChoosesOnSubgroupsByTheirShape() {
        AtomicInteger calls = new AtomicInteger();
        TestJob.run(8, THREE_LEVELS + " scoll_base_rule=use=hier", CompositionTest::sums);
        TrialComponent.run(
                8,
                THREE_LEVELS + " scoll_base_rule=use=hier",
                group -> group.nPes() != 2
                        ? List.of()
                        : List.of(Candidate.of("count", Collective.REDUCE_TO, context -> {
                            Algorithm next = context.next();
                            return call -> {
                                if (call.count() == 3) { // not the word by which a broadcast's members arrive
                                    calls.incrementAndGet();
                                }
                                next.run(call);
                            };
                        })),
                CompositionTest::sums);
        assertThat(calls).as("each of 8 members, on its node, in 3 calls").hasValue(24);
    }

    @Test
    void aFactoryThatThrowsOnOneMemberFailsOnThoseThatCommunicate() {
        assertThatThrownBy(() -> runReduce(3, "", context -> {
                    if (context.group().myPe() == 1) {
                        throw new ShmemException("no licence");
                    }
                    context.subgroup(pe -> pe % 2);
                    return context.next();
                }))
                .hasMessageContaining("PE 1: scoll trial/mine: no licence");
    }

    @Test
    void anAlgorithmThatAsksForTooMuchMemoryIsNamed() {
        Candidate greedy =
                Candidate.of("greedy", Collective.REDUCE, _ -> _ -> {}).withScratch(1L << 46);
        assertThatThrownBy(() -> TrialComponent.run(2, "", _ -> List.of(greedy), _ -> {}))
                .hasMessageContaining("scoll trial/greedy asks for most: 64 TiB");
    }

    @Test
    void colorsThatDifferBetweenMembersAreNamed() {
        assertThatThrownBy(() -> runReduce(3, "", context -> {
                    context.subgroup(pe -> pe == context.group().myPe() ? 1 : 0);
                    return context.next();
                }))
                .hasMessageContaining("disagree on the colors");
    }

    @ParameterizedTest
    @CsvSource({
        "root,has the root 2",
        "overlap,overlaps its source",
        "range,do not lie within",
        "op,takes integers",
        "kind,not one of the kinds"
    })
    void aCallThatDoesNotSuitItsKindIsRefused(String mistake, String message) {
        assertThatThrownBy(() -> runReduce(2, "", context -> {
                    Subgroup whole = context.subgroup(_ -> 0);
                    var scratch = context.scratch();
                    long at = context.scratchOffset();
                    Consumer<Call> wrong = _ -> {
                        switch (mistake) {
                            case "root" -> whole.broadcast(scratch, at, scratch, at, 8, 2);
                            case "overlap" -> whole.reduceTo(Op.SUM, ElementType.INT, scratch, at, scratch, at, 1, 0);
                            case "range" -> whole.broadcast(scratch, at, scratch, at, scratch.size() + 1, 0);
                            case "op" -> whole.reduce(Op.XOR, ElementType.FLOAT, scratch, at, scratch, at, 1);
                            default ->
                                whole.run(Collective.COLLECT, null, ElementType.INT, scratch, at, scratch, at, 1, 0);
                        }
                    };
                    return wrong::accept;
                }))
                .hasMessageContaining(message);
    }

    @Test
    void subgroupsAreServedEvenIfTheListedComponentsLackTheirCalls() {
        List<Candidate> older = Stream.of(
                        Collective.BARRIER,
                        Collective.BROADCAST,
                        Collective.COLLECT,
                        Collective.FCOLLECT,
                        Collective.ALLTOALL,
                        Collective.ALLTOALLS,
                        Collective.REDUCE,
                        Collective.REDUCE_SCATTER,
                        Collective.INSCAN,
                        Collective.EXSCAN)
                .map(kind -> Candidate.of("older", kind, AlgorithmContext::next))
                .toList();
        TrialComponent.run(
                4, "spml_chaos_hosts=2 scoll=hier,trial scoll_hier_priority=100", _ -> older, CompositionTest::sums);
    }

    @Test
    void callsThatDifferAreFoundInsideASubgroup() {
        assertThatThrownBy(() -> TestJob.run(4, "spml_chaos_hosts=2", shmem -> {
                    SymmetricLongs values = shmem.mallocLongs(1);
                    shmem.world().reduce(shmem.myPe() == 3 ? Op.MAX : Op.SUM, values, values, 1);
                }))
                .hasMessageContainingAll("reduce(MAX", "reduce(SUM");
    }
}
