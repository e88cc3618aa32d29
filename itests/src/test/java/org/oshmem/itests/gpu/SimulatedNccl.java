package org.oshmem.itests.gpu;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.sun.jna.NativeLibrary;
import com.sun.jna.Pointer;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.oshmem.JobFailedException;
import org.oshmem.MessageGroup;
import org.oshmem.Op;
import org.oshmem.Shmem;
import org.oshmem.SymmetricInts;
import org.oshmem.Team;
import org.oshmem.device.DeviceGraph;
import org.oshmem.device.DeviceStream;
import org.oshmem.device.StreamTeam;
import org.oshmem.itests.program.NcclPrograms;
import org.oshmem.itests.support.Run;
import org.oshmem.itests.support.TestJob;
import org.oshmem.runtime.Jobs;

/** What {@link SimulatedGpuTest} runs of {@code scoll nccl}, on {@code simulated_nccl.cpp}. */
class SimulatedNccl {
    /** The simulated NCCL is a part of the driver. */
    private static final String LIBRARY = System.getenv("LD_LIBRARY_PATH") + "/libcuda.so.1";

    private static final String INSTALLED =
            "scoll_nccl_library=" + LIBRARY + " scoll_piped_buffer_size=16k spml_cuda_staging_size=64k";
    private static final String UNMAPPED = INSTALLED + " scoll_nccl_separate_hosts=true spml_cuda_mapping=refused";

    private static Pointer word(String name) {
        return NativeLibrary.getInstance(LIBRARY)
                .getFunction("simulatedNcclWord")
                .invokePointer(new Object[] {name});
    }

    private static long count(String name) {
        return word(name).getLong(0);
    }

    @BeforeEach
    void reset() {
        List.of("made", "collectives", "sent bytes", "held by graphs")
                .forEach(name -> word(name).setLong(0, 0));
        Map.of("version", 22809, "failing init", -1, "failing kernel", -1)
                .forEach((name, value) -> word(name).setLong(0, value));
    }

    @AfterEach
    void everyCommunicatorHasEnded() throws Exception {
        Run.until(() -> count("live") == 0);
    }

    private static void addUp(Team team, SymmetricInts values) {
        values.fill(1);
        team.reduce(Op.SUM, values, values, values.length());
        assertThat(values.toArray()).containsOnly(team.nPes());
    }

    private static void addUp(Shmem shmem) {
        addUp(shmem.world(), shmem.device().mallocInts(1000));
    }

    @Test
    void collectivesAndMessagesMatchTheModel() {
        TestJob.run(4, INSTALLED + " scoll_nccl_separate_hosts=true spml_cuda_hosts=2", NcclPrograms::models);
        assertThat(count("collectives")).isPositive();
        assertThat(count("sent bytes")).isPositive();
    }

    @Test
    void everyReductionIsDoneOurWay() {
        TestJob.run(3, UNMAPPED, NcclPrograms::arithmetic);
        assertThat(count("collectives")).isGreaterThan(3 * 20);
        assertThat(count("held by graphs")).isZero();
    }

    @Test
    void aRuleAndAParameterBringItToMappedTeams() {
        Map<String, String> settings = Map.of(
                "scoll_nccl_library",
                LIBRARY,
                "scoll_nccl_separate_hosts",
                "true",
                "scoll_nccl_messages",
                "always",
                "scoll_base_rule",
                "reduce use=nccl/native");
        Jobs.run(2, settings, shmem -> {
            addUp(shmem);
            SymmetricInts out = shmem.device().mallocInts(500),
                    in = shmem.device().mallocInts(500);
            int peer = 1 - shmem.myPe();
            out.fill(shmem.myPe());
            shmem.world().exchange().send(out, peer).recv(in, peer).run();
            assertThat(in.toArray()).containsOnly(peer);
        });
        assertThat(count("collectives")).isEqualTo(2);
        assertThat(count("sent bytes")).isEqualTo(2 * 500 * Integer.BYTES);
    }

    @ParameterizedTest
    @CsvSource({
        "scoll_nccl_separate_hosts=true,22809",
        "spml_cuda_mapping=refused,22809",
        "spml_cuda_mapping=refused scoll_nccl_separate_hosts=true,22602",
        "spml_cuda_mapping=refused scoll_nccl_separate_hosts=true scoll_nccl_library=/no/such/file,22809"
    })
    void teamsThatAreMappedOrShareAGpuOrLackTheLibraryNeverCallIt(String settings, int version) {
        word("version").setLong(0, version);
        TestJob.run(2, INSTALLED + " " + settings, SimulatedNccl::addUp);
        assertThat(count("made")).isZero();
    }

    @Test
    void ifOneMemberCannotConnectAllDoWithoutAndNeverTryAgain() {
        word("failing init").setLong(0, 1);
        TestJob.run(3, UNMAPPED, SimulatedNccl::addUp);
        assertThat(count("made")).isEqualTo(3);
        assertThat(count("collectives")).isZero();
    }

    /** The world takes two, and the team of PEs 0 and 1 the third of theirs. PE 2 has room, but must follow them. */
    @Test
    void theMembersAgreeOnTheLimitAndClosedTeamsMakeRoom() {
        List<Long> calls = new ArrayList<>();
        TestJob.run(3, UNMAPPED + " scoll_nccl_max_communicators=3", shmem -> {
            SymmetricInts values = shmem.device().mallocInts(10);
            Team pair = shmem.world().splitStrided(0, 1, 2).orElse(null);
            if (pair != null) {
                addUp(pair, values);
            }
            for (int round = 0; round < 2; round++) {
                addUp(shmem.world().splitStrided(0, 1, 3).orElseThrow(), values);
                if (pair != null && round == 0) {
                    pair.close();
                }
                shmem.free(shmem.device().mallocInts(1));
                if (shmem.myPe() == 0) {
                    calls.add(count("collectives"));
                }
            }
        });
        assertThat(calls).containsExactly(2L, 2L + 3);
    }

    @Test
    void smallMessagesAndThoseToOneselfWaitForNoReceiver() {
        TestJob.run(2, UNMAPPED, shmem -> {
            SymmetricInts out = shmem.device().mallocInts(256),
                    in = shmem.device().mallocInts(512);
            Team world = shmem.world();
            int me = shmem.myPe();
            out.fill(me + 1);
            world.exchange().send(out, 1 - me).send(out, me).run();
            shmem.barrierAll();
            world.exchange().recv(in.slice(256L * me, 256), me).run();
            world.exchange().recv(in.slice(256L * (1 - me), 256), 1 - me).run();
            assertThat(in.toArray()).isSorted().startsWith(1).endsWith(2);
        });
    }

    @Test
    void aPairsFirstLargeMessageIsOnlyEnqueued() {
        TestJob.run(2, UNMAPPED, shmem -> {
            SymmetricInts values = shmem.device().mallocInts(1000);
            values.fill(shmem.myPe());
            try (DeviceStream stream = shmem.device().createStream()) {
                if (shmem.myPe() == 1) {
                    shmem.world().on(stream).exchange().send(values, 0).run();
                }
                shmem.world().sync();
                if (shmem.myPe() == 0) {
                    shmem.world().on(stream).exchange().recv(values, 1).run();
                }
            }
            assertThat(values.toArray()).containsOnly(1);
        });
        assertThat(count("sent bytes")).isEqualTo(1000 * Integer.BYTES);
    }

    private static void assertFails(String cause, Shmem.Program program) {
        assertThatThrownBy(() -> TestJob.run(2, UNMAPPED, program))
                .isInstanceOf(JobFailedException.class)
                .hasMessageContaining(cause);
    }

    /** The first broadcast waits on the host for PE 1 to connect. All the others wait on the GPU. */
    @ParameterizedTest
    @CsvSource({"broadcast,threw", "broadcast,left", "reduce,threw", "graph,left", "send,left"})
    void aPeThatGoesWrongReleasesTheOthers(String call, String how) {
        assertFails(call.equals("broadcast") && how.equals("left") ? "PE 1" : "PE 1 " + how, shmem -> {
            SymmetricInts a = shmem.device().mallocInts(2000);
            DeviceStream stream = shmem.device().createStream();
            StreamTeam world = shmem.world().on(stream);
            DeviceGraph graph = stream.capture(() -> world.reduce(Op.SUM, a, a, 1));
            if (shmem.myPe() == 0) {
                switch (call) {
                    case "broadcast" -> world.broadcast(a, a, a.length(), 1);
                    case "reduce" -> world.reduce(Op.SUM, a, a, a.length());
                    case "graph" -> graph.launch(stream);
                    default -> world.exchange().send(a, 1).run();
                }
                stream.synchronize();
            } else if (how.equals("threw")) {
                Thread.sleep(50);
                throw new IllegalStateException("boom");
            }
        });
    }

    @Test
    void anErrorInsideNcclFailsTheJob() {
        assertFails("NCCL failed: a network error", shmem -> {
            shmem.device();
            word("failing kernel").setLong(0, 1);
            addUp(shmem);
        });
    }

    @Test
    void endsAndCallsThatDifferFailTheJob() {
        for (int received : new int[] {3, 400}) {
            assertFails("differ", shmem -> {
                SymmetricInts ints = shmem.device().mallocInts(500);
                MessageGroup group = shmem.world().exchange();
                (shmem.myPe() == 0 ? group.send(ints, 1) : group.recv(ints.slice(0, received), 0)).run();
            });
        }
        assertFails("calls differ", shmem -> {
            SymmetricInts a = shmem.device().mallocInts(9);
            try (DeviceStream stream = shmem.device().createStream()) {
                DeviceGraph one = stream.capture(() -> shmem.world().on(stream).reduce(Op.SUM, a, a, 1));
                DeviceGraph two = stream.capture(() -> shmem.world().on(stream).reduce(Op.MAX, a, a, 1));
                (shmem.myPe() == 1 ? two : one).launch(stream);
            }
        });
    }
}
