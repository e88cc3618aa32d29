package org.oshmem.runtime.collective;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.Test;
import org.oshmem.ElementType;
import org.oshmem.MemorySpace;
import org.oshmem.ShmemException;
import org.oshmem.runtime.TestPe;
import org.oshmem.runtime.mca.Registry;
import org.oshmem.runtime.mca.TestRegistry;
import org.oshmem.runtime.memory.LongArray;
import org.oshmem.spi.Algorithm;
import org.oshmem.spi.Candidate;
import org.oshmem.spi.Collective;
import org.oshmem.spi.Region;
import org.oshmem.spi.ScollComponent;

class AlgorithmTableTest {
    private final List<String> ran = new ArrayList<>();
    private final Map<String, Long> scratchOffsets = new HashMap<>();

    private static final ScollComponent FOR_EVERYTHING = TestRegistry.scoll(
            "basic",
            1,
            Collective.in(MemorySpace.HOST).stream()
                    .map(collective -> Candidate.of("any", collective, _ -> _ -> {}))
                    .toList());

    private Candidate recording(String name, boolean passesOn) {
        return Candidate.of(name, Collective.ALLTOALL, context -> {
            scratchOffsets.put(name, context.scratchOffset());
            Algorithm next = context.next();
            return call -> {
                ran.add(name);
                if (passesOn) {
                    next.run(call);
                }
            };
        });
    }

    private static void build(TestPe pe, ScollComponent... components) {
        Registry registry = TestRegistry.of(Map.of(), List.of(components));
        pe.world.collectively(
                "build", () -> pe.world.buildHostTable(new AlgorithmTables(registry, List.of(), pe.transports, null)));
    }

    @Test
    void aCallGoesToTheAlgorithmForItsSizeWhichMayPassItOn() {
        TestPe.run(1, pe -> {
            build(
                    pe,
                    FOR_EVERYTHING,
                    TestRegistry.scoll(
                            "fast",
                            9,
                            List.of(
                                    recording("picky", true).forBytes(16, 24),
                                    recording("small", false).forBytes(0, 16),
                                    recording("large", false))));
            LongArray array = pe.longs(4);
            for (int count = 1; count <= 4; count++) {
                pe.world.call.begin("alltoall", array, array, 1, 1, count, 0);
                pe.world.runOnHost(Collective.ALLTOALL);
            }
            assertThat(ran).containsExactly("small", "picky", "small", "picky", "large", "large");
        });
    }

    @Test
    void scratchIsSharedOnlyWithinAComponentAndAtOneSize() {
        TestPe.run(
                1,
                pe -> build(
                        pe,
                        FOR_EVERYTHING,
                        TestRegistry.scoll(
                                "one",
                                9,
                                List.of(
                                        recording("own", false).forBytes(0, 1).withScratch(129),
                                        recording("shared", false)
                                                .forBytes(0, 2)
                                                .withSharedScratch(8),
                                        recording("larger", false)
                                                .forBytes(0, 3)
                                                .withSharedScratch(16),
                                        recording("twin", false).forBytes(0, 4).withSharedScratch(8))),
                        TestRegistry.scoll(
                                "other", 8, List.of(recording("stranger", false).withSharedScratch(8)))));
        assertThat(scratchOffsets)
                .isEqualTo(Map.of("own", 0L, "shared", 256L, "twin", 256L, "larger", 384L, "stranger", 512L));
    }

    @Test
    void aFallbackIsMadeOnlyOnceItIsWantedAndSharesItsComponentsScratch() {
        List<Region> scratches = new CopyOnWriteArrayList<>();
        Candidate late = Candidate.of("late", Collective.ALLTOALL, context -> {
            scratches.add(context.scratch());
            return call -> context.next().run(call);
        });
        Candidate behind = Candidate.of("behind", Collective.ALLTOALL, context -> {
            scratches.add(context.scratch());
            return _ -> ran.add("behind");
        });
        TestPe.run(1, pe -> {
            build(
                    pe,
                    FOR_EVERYTHING,
                    TestRegistry.scoll("one", 9, List.of(late.withSharedScratch(8), behind.withSharedScratch(8))));
            assertThat(scratches).hasSize(1);
            LongArray array = pe.longs(1);
            pe.world.call.begin("alltoall", array, array, 1, 1, 1, 0);
            pe.world.runOnHost(Collective.ALLTOALL);
        });
        assertThat(ran).containsExactly("behind");
        assertThat(scratches).hasSize(2).containsOnly(scratches.getFirst());
    }

    @Test
    void aCallGoesToTheAlgorithmForItsType() {
        TestPe.run(1, pe -> {
            build(
                    pe,
                    FOR_EVERYTHING,
                    TestRegistry.scoll(
                            "one",
                            9,
                            List.of(
                                    recording("ints", false).forElements((type, _) -> type == ElementType.INT),
                                    recording("longs", false).forElements((type, _) -> type == ElementType.LONG))));
            LongArray array = pe.longs(1);
            pe.world.call.begin("alltoall", array, array, 1, 1, 1, 0);
            pe.world.runOnHost(Collective.ALLTOALL);
        });
        assertThat(ran).containsExactly("longs");
    }

    @Test
    void unequalScratchIsNamedAsThat() {
        TestPe.run(3, pe -> {
            ScollComponent uneven = TestRegistry.scoll(
                    "uneven", 9, List.of(recording("odd", false).withScratch(pe.me == 1 ? 16 : 8)));
            assertThatThrownBy(() -> build(pe, FOR_EVERYTHING, uneven))
                    .hasMessageContaining(
                            "PE 0: the alltoall of uneven/odd asks for 8 bytes of scratch memory there, but for 16 on PE 1");
        });
    }

    @Test
    void allMembersThrowIfOneChoseDifferently() {
        TestPe.run(3, pe -> {
            ScollComponent extra =
                    TestRegistry.scoll("extra", 9, pe.me == 1 ? List.of(recording("odd", false)) : List.of());
            assertThatThrownBy(() -> build(pe, FOR_EVERYTHING, extra))
                    .hasMessageContaining("The PEs chose different scoll algorithms");
        });
    }

    @Test
    void allMembersThrowIfOneCannotMakeAnAlgorithm() {
        ScollComponent fussy =
                TestRegistry.scoll("fussy", 9, List.of(Candidate.of("ring", Collective.ALLTOALL, context -> {
                    if (context.group().myPe() == 1) {
                        throw new ShmemException("no room");
                    }
                    return _ -> {};
                })));
        TestPe.run(
                2,
                pe -> assertThatThrownBy(() -> build(pe, FOR_EVERYTHING, fussy))
                        .hasMessage("PE 1: scoll fussy/ring: no room"));
    }

    @Test
    void aComponentWithoutGatherScatterAndReduceToStillServesAlone() {
        List<Collective> rooted = List.of(Collective.GATHER, Collective.SCATTER, Collective.REDUCE_TO);
        ScollComponent older = TestRegistry.scoll(
                "older",
                1,
                Collective.in(MemorySpace.HOST).stream()
                        .filter(collective -> !rooted.contains(collective))
                        .map(collective -> Candidate.of("any", collective, _ -> _ -> ran.add(collective.toString())))
                        .toList());
        assertThatThrownBy(() -> TestPe.run(1, pe -> {
                    build(pe, older);
                    pe.world.runOnHost(Collective.BARRIER);
                    pe.world.runOnHost(Collective.GATHER);
                }))
                .hasStackTraceContaining("No scoll component offers gather for host arrays");
        assertThat(ran).containsExactly("barrier");
    }

    @Test
    void everyHostCollectiveMustHaveAnAlgorithm() {
        TestPe.run(
                1,
                pe -> assertThatThrownBy(() -> build(pe))
                        .hasMessageContaining("No scoll component offers barrier for host arrays"));
    }
}
