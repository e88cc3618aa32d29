package org.oshmem.itests.gpu;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.oshmem.JobFailedException;
import org.oshmem.MessageGroup;
import org.oshmem.Op;
import org.oshmem.Shmem;
import org.oshmem.Span;
import org.oshmem.SymmetricFloats;
import org.oshmem.SymmetricInts;
import org.oshmem.SymmetricLongs;
import org.oshmem.Team;
import org.oshmem.device.Device;
import org.oshmem.device.DeviceGraph;
import org.oshmem.device.DeviceStream;
import org.oshmem.device.StreamTeam;
import org.oshmem.itests.model.CollectiveModel;
import org.oshmem.itests.model.DeviceMessageModel;
import org.oshmem.itests.model.DeviceSpans;
import org.oshmem.itests.model.StreamRing;
import org.oshmem.itests.model.TransferModel;
import org.oshmem.itests.program.GpuPrograms;
import org.oshmem.itests.support.Needs;
import org.oshmem.itests.support.TestJob;

/** Every call on device memory works wherever the PEs are: on two hosts, unable to map each other, or without atomics. */
abstract class PlacementContract {
    static final String TWO_HOSTS = "spml_cuda_hosts=2";
    static final String NO_MAPPINGS = "spml_cuda_mapping=refused";
    static final String NO_ATOMICS = "spml_cuda_atomics=none";

    /** Small buffers, so that calls of a modest size take several pieces and chunks. */
    static final String SMALL = " scoll_piped_buffer_size=16k shmem_base_relay_chunk_size=2k spml_cuda_staging_size=8k";

    @BeforeEach
    void needsGpu() {
        Needs.gpu();
    }

    /** How many times the least that a model test does, it is to do. */
    abstract int effort();

    void run(int n, String settings, Shmem.Program program) {
        TestJob.run(n, settings, program);
    }

    @ParameterizedTest
    @CsvSource({
        "4," + TWO_HOSTS,
        "3," + NO_MAPPINGS + " spml_cuda_multiprocessors=1",
        "2," + NO_ATOMICS + " spml_cuda_multiprocessors=2"
    })
    void everyCallMatchesTheModel(int n, String placement) {
        run(n, placement + SMALL, shmem -> {
            GpuPrograms.collectives(shmem, 12 * effort());
            GpuPrograms.replays(shmem, 200, 2 * effort());
            new DeviceSpans(shmem, 3000, true).checkEveryKind();
            DeviceMessageModel.check(shmem, shmem.world(), 2000, 3 * effort());
            StreamRing.passRoundARing(shmem);
        });
    }

    /** Each is combined first on its host. Halves must still be rounded only once. */
    @Test
    void everyReductionMatchesTheModelInTwoLevels() {
        run(3, TWO_HOSTS, shmem -> new CollectiveModel(shmem.device(), 3).checkEveryReduction(shmem.world(), 38));
    }

    @Test
    void blockingPutsAndGetsMatchTheModel() {
        run(2, NO_MAPPINGS, shmem -> {
            TransferModel.check(shmem, shmem.device(), shmem.device());
            TransferModel.check(shmem, shmem.device(), shmem);
            TransferModel.checkElements(shmem, shmem.device());
        });
    }

    /** PE 1's group ends only if its kernel and its relay both make progress, whichever message comes first. */
    @ParameterizedTest
    @CsvSource({"0,2", "2,0"})
    void theTwoLevelsOfAGroupDoNotWaitForEachOther(int first, int second) {
        run(4, TWO_HOSTS, shmem -> {
            SymmetricInts a = shmem.device().mallocInts(3000),
                    b = shmem.device().mallocInts(3000);
            Team world = shmem.world();
            int me = shmem.myPe();
            a.fill(me + 1);
            if (me == first) {
                world.exchange().send(a, 1).run();
                world.exchange().send(a, second).run();
            } else if (me == second) {
                world.exchange().recv(b, first).run();
                world.exchange().send(a, 1).run();
            } else if (me == 1) {
                world.exchange().recv(b, second).recv(a, first).run();
                assertThat(a.toArray()).containsOnly(first + 1);
                assertThat(b.toArray()).containsOnly(second + 1);
            }
        });
    }

    /** More than a ring holds, and on two teams, before the receiver has asked for any. */
    @Test
    void smallMessagesDoNotWaitForTheirReceiver() {
        run(2, TWO_HOSTS, shmem -> {
            SymmetricInts values = shmem.device().mallocInts(80);
            Team other = shmem.world().splitStrided(0, 1, 2).orElseThrow();
            if (shmem.myPe() == 0) {
                values.copyFrom(Span.of(IntStream.range(0, 80).toArray()));
                for (int i = 0; i < 80; i++) {
                    (i < 40 ? shmem.world() : other)
                            .exchange()
                            .send(values.slice(i, 1), 1)
                            .run();
                }
            }
            shmem.barrierAll();
            for (int i = 0; i < 80 && shmem.myPe() == 1; i++) {
                (i < 40 ? other : shmem.world())
                        .exchange()
                        .recv(values.slice((i + 40) % 80, 1), 0)
                        .run();
            }
            assertThat(values.toArray()).isSorted().startsWith(0, 1).endsWith(79);
        });
    }

    /** A sender may be only some thousands of messages ahead, so it must hear how far the receiver has got. */
    @Test
    void aVeryLongGroupArrivesInOrder() {
        run(2, TWO_HOSTS, shmem -> {
            int[] expected = IntStream.range(0, 9000).toArray();
            SymmetricInts values = shmem.device().mallocInts(expected.length);
            MessageGroup group = shmem.world().exchange();
            if (shmem.myPe() == 0) {
                values.copyFrom(Span.of(expected));
                IntStream.of(expected).forEach(i -> group.send(values.slice(i, 1), 1));
            } else {
                IntStream.of(expected).forEach(i -> group.recv(values.slice(i, 1), 0));
            }
            group.run();
            assertThat(values.toArray()).isEqualTo(expected);
        });
    }

    private void assertFails(int n, String placement, String cause, Shmem.Program program) {
        assertThatThrownBy(() -> run(n, placement, program))
                .isInstanceOf(JobFailedException.class)
                .hasMessageContaining(cause);
    }

    @ParameterizedTest
    @CsvSource({
        TWO_HOSTS + ",reduce,threw",
        TWO_HOSTS + ",graph,left",
        NO_MAPPINGS + ",exchange,left",
        NO_MAPPINGS + ",blocking,threw",
        NO_ATOMICS + ",reduce,threw"
    })
    void aPeThatGoesWrongReleasesTheOthers(String placement, String call, String how) {
        assertFails(placement.equals(TWO_HOSTS) ? 4 : 2, placement, "PE 1 " + how, shmem -> {
            SymmetricLongs a = shmem.device().mallocLongs(2000),
                    b = shmem.device().mallocLongs(2000);
            DeviceStream stream = shmem.device().createStream();
            StreamTeam world = shmem.world().on(stream);
            DeviceGraph graph = stream.capture(() -> world.alltoall(a, b, 1));
            for (int i = 0; i < 5 && shmem.myPe() != 1; i++) {
                switch (call) {
                    case "reduce" -> world.reduce(Op.SUM, a, b, a.length());
                    case "graph" -> graph.launch(stream);
                    case "exchange" -> world.exchange().send(a, 1).recv(b, 1).run();
                    default -> shmem.world().alltoall(a, b, 400);
                }
            }
            if (shmem.myPe() == 1 && how.equals("threw")) {
                Thread.sleep(100);
                throw new IllegalStateException("boom");
            }
        });
    }

    @Test
    void argumentsThatOnlyTheStreamsSeeAreChecked() {
        assertFails(2, TWO_HOSTS, "PE 0 sent 3 ints, but PE 1 receives 3 floats", shmem -> {
            SymmetricInts ints = shmem.device().mallocInts(3);
            SymmetricFloats floats = shmem.device().mallocFloats(3);
            MessageGroup group = shmem.world().exchange();
            (shmem.myPe() == 0 ? group.send(ints, 1) : group.recv(floats, 0)).run();
        });
        assertFails(2, TWO_HOSTS, "on PE 1, dest needs a length of 6, but has 5", shmem -> alltoallv(shmem, 0, 3));
        assertFails(2, TWO_HOSTS, "are negative, or add up to more than the 5", shmem -> alltoallv(shmem, 2, -1));
        assertFails(2, TWO_HOSTS, "calls differ", shmem -> {
            SymmetricInts a = shmem.device().mallocInts(9);
            try (DeviceStream stream = shmem.device().createStream()) {
                DeviceGraph one = stream.capture(() -> shmem.world().on(stream).reduce(Op.SUM, a, a, 1));
                DeviceGraph two = stream.capture(() -> shmem.world().on(stream).reduce(Op.MAX, a, a, 1));
                (shmem.myPe() == 1 ? two : one).launch(stream);
            }
        });
    }

    /** Only PE 0 sees that its mate's call differs. The other host must not get the sum that it then makes up. */
    @Test
    void noMemberReturnsFromCallsThatDiffer() {
        AtomicInteger returned = new AtomicInteger();
        assertFails(4, TWO_HOSTS, "calls differ", shmem -> {
            SymmetricInts a = shmem.device().mallocInts(9);
            shmem.world().reduce(shmem.myPe() == 1 ? Op.MAX : Op.SUM, a, a, 1);
            returned.incrementAndGet();
        });
        assertThat(returned).hasValue(0);
    }

    private static void alltoallv(Shmem shmem, long... counts) {
        Device gpu = shmem.device();
        SymmetricLongs sent = gpu.mallocLongs(2),
                received = gpu.mallocLongs(2),
                dest = gpu.mallocLongs(5),
                source = gpu.mallocLongs(5);
        sent.copyFrom(Span.of(counts));
        try (DeviceStream stream = gpu.createStream()) {
            shmem.world().on(stream).alltoallv(dest, received, source, sent);
        }
    }
}
