package org.oshmem.itests.gpu;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.oshmem.itests.fake.OtherCudaLibrary.call;

import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.oshmem.Op;
import org.oshmem.Span;
import org.oshmem.SymmetricInts;
import org.oshmem.SymmetricLongs;
import org.oshmem.Team;
import org.oshmem.device.Device;
import org.oshmem.device.DeviceGraph;
import org.oshmem.device.DeviceKernel;
import org.oshmem.device.DeviceStream;
import org.oshmem.device.DeviceUnavailableException;
import org.oshmem.itests.model.CollectiveModel;
import org.oshmem.itests.model.StreamCalls;
import org.oshmem.itests.model.StreamRing;
import org.oshmem.itests.program.GpuPrograms;
import org.oshmem.itests.program.Launch;
import org.oshmem.itests.support.Needs;
import org.oshmem.itests.support.TestJob;

/** Collectives, messages and graphs on a real GPU, in both ways of waiting. */
class GpuStreamTest {
    private static final String IN_STREAMS = "spml_cuda_wait=stream";

    @BeforeEach
    void needsGpu() {
        Needs.gpu();
    }

    @ParameterizedTest
    @CsvSource({
        "1,''",
        "2,''",
        "3,''",
        "4,''",
        "5,''",
        "6,''",
        "7,''",
        "8,''",
        "3,scoll_device_mailbox_size=0",
        "3,scoll_device_mailbox_size=64k",
        "1," + IN_STREAMS,
        "2," + IN_STREAMS,
        "5," + IN_STREAMS
    })
    void collectivesMatchTheModel(int n, String settings) {
        TestJob.run(n, settings, shmem -> GpuPrograms.collectives(shmem, 80));
    }

    @ParameterizedTest
    @CsvSource({"3,''", "8,''", "2," + IN_STREAMS})
    void everyReductionAndEveryLargeCollectiveMatchesTheModel(int n, String settings) {
        TestJob.run(n, settings, shmem -> {
            CollectiveModel model =
                    new CollectiveModel(shmem.device(), n, 2_400_000 / n / n).on(StreamCalls.of(shmem, false));
            model.checkEveryReduction(shmem.world(), 38);
            model.checkEveryReduction(shmem.world(), 4500);
            model.checkEveryKind(shmem.world(), 2_400_000 / n / n);
        });
    }

    @ParameterizedTest
    @CsvSource({
        "1,''",
        "2,''",
        "3,''",
        "8,''",
        "2,spml_cuda_pipe_slots=2",
        "1," + IN_STREAMS,
        "2," + IN_STREAMS,
        "4," + IN_STREAMS
    })
    void messagesMatchTheModel(int n, String settings) {
        TestJob.run(n, settings, shmem -> GpuPrograms.messages(shmem, 16));
    }

    @ParameterizedTest
    @CsvSource({"1,3,''", "2,3,''", "3,200000,''", "8,700,''", "3,3," + IN_STREAMS, "2,200000," + IN_STREAMS})
    void aGraphIsRightOnEveryReplay(int n, int count, String settings) {
        TestJob.run(n, settings, shmem -> GpuPrograms.replays(shmem, count, 12));
    }

    @Test
    void signalsWorkWhenStreamsWait() {
        TestJob.run(3, IN_STREAMS, StreamRing::passRoundARing);
    }

    /** PE 1 gets PE 2's message only after it has taken PE 0's, so it must not wait for both first. */
    @ParameterizedTest
    @ValueSource(strings = {"", IN_STREAMS})
    void aGroupTakesMessagesAsTheyCome(String settings) {
        TestJob.run(3, settings, shmem -> {
            SymmetricInts a = shmem.device().mallocInts(100_000),
                    b = shmem.device().mallocInts(100_000);
            Team world = shmem.world();
            a.fill(shmem.myPe() + 1);
            switch (shmem.myPe()) {
                case 0 ->
                    List.of(1, 2).forEach(pe -> world.exchange().send(a, pe).run());
                case 1 -> world.exchange().recv(b, 2).recv(a, 0).run();
                default -> {
                    world.exchange().recv(b, 0).run();
                    world.exchange().send(a, 1).run();
                }
            }
            assertThat(b.get(99_999)).isEqualTo(new int[] {0, 3, 1}[shmem.myPe()]);
            world.exchange().send(a.slice(0, 2), shmem.myPe()).run();
            world.exchange().recv(b.slice(0, 2), shmem.myPe()).run();
            assertThat(b.get(1)).isEqualTo(shmem.myPe() == 2 ? 3 : 1);
        });
    }

    /** The others fill their queues, and as much of the GPU as they may, before the last PE launches anything. */
    @ParameterizedTest
    @CsvSource({"8,2", "8,2000000", "15,100000"})
    void aLatePeIsNotKeptOut(int n, int count) {
        TestJob.run(n, "", shmem -> {
            Device gpu = shmem.device();
            SymmetricLongs a = gpu.mallocLongs((long) n * count), b = gpu.mallocLongs(a.length());
            DeviceKernel hog = gpu.compile("extern \"C\" __global__ void hog() {}")
                    .kernel("hog")
                    .withSharedMemory(48 << 10);
            a.fill(shmem.myPe());
            try (DeviceStream stream = gpu.createStream()) {
                for (int i = 0; i < 600; i++) {
                    if (i % 200 == 0 && shmem.myPe() == i / 200) {
                        Thread.sleep(200);
                        hog.launch(stream, 1000, 1024);
                    }
                    if (i < 400) {
                        shmem.world().on(stream).alltoall(b, a, count);
                    } else {
                        shmem.world()
                                .on(stream)
                                .exchange()
                                .send(a, (shmem.myPe() + 1) % n)
                                .recv(b, (shmem.myPe() + n - 1) % n)
                                .run();
                    }
                }
            }
            assertThat(b.get(b.length() - 1)).isEqualTo((shmem.myPe() + n - 1) % n);
        });
    }

    /** Makes more graphs than the driver has room for. They then run step by step, and later as graphs. */
    @ParameterizedTest
    @ValueSource(strings = {"", IN_STREAMS})
    void graphsCanBeMadeAndLaunchedWhileAPeerWaits(String settings) {
        TestJob.run(2, settings, shmem -> {
            Device gpu = shmem.device();
            SymmetricLongs a = gpu.mallocLongs(1), b = gpu.mallocLongs(1);
            DeviceKernel add = gpu.compile("extern \"C\" __global__ void add(long* sum, long term) { *sum += term; }")
                    .kernel("add");
            a.fill(0);
            try (DeviceStream stream = gpu.createStream()) {
                List<DeviceGraph> graphs = new ArrayList<>();
                if (shmem.myPe() == 1) {
                    Thread.sleep(100);
                    LongStream.rangeClosed(1, 700)
                            .forEach(term -> graphs.add(stream.capture(() -> {
                                add.launch(stream, 1, 1, a, term);
                                IntStream.range(0, 10).forEach(_ -> stream.copy(b, a, 1));
                            })));
                }
                for (int round = 1; round <= 2; round++) {
                    graphs.forEach(graph -> graph.launch(stream));
                    shmem.world().on(stream).barrier();
                    stream.synchronize();
                    assertThat(b.get(0) * shmem.myPe()).isEqualTo(700L * 701 / 2 * shmem.myPe() * round);
                    shmem.barrierAll();
                }
            }
        });
    }

    @Test
    void closedTeamsGiveTheirMemoryBack() {
        TestJob.run(2, "", shmem -> {
            SymmetricInts sum = shmem.device().mallocInts(1);
            Set<Long> handles = new HashSet<>();
            for (int i = 0; i < 100; i++) {
                try (Team team = shmem.world().splitStrided(0, 1, 2).orElseThrow()) {
                    handles.add(shmem.device().handleOf(team));
                    sum.set(0, i);
                    team.reduce(Op.SUM, sum, sum, 1);
                    assertThat(sum.get(0)).isEqualTo(2 * i);
                }
            }
            assertThat(handles).hasSizeLessThan(5);
        });
    }

    @Test
    void anotherLibrarySharesMemoryAndStreams() {
        TestJob.run(1, "", shmem -> {
            Device gpu = shmem.device(0);
            SymmetricInts ours = gpu.mallocInts(1000), sum = gpu.mallocInts(1000);
            long[] memory = new long[1], handle = new long[1], graph = new long[1], executable = new long[1];
            call("cuCtxSetCurrent", gpu.context());
            call("cuMemAlloc_v2", memory, 4000L);
            call("cuStreamCreate", handle, 1);
            Span<Integer> theirs = gpu.wrapInts(memory[0], 1000);
            assertThatThrownBy(() -> gpu.wrapInts(memory[0], 1001)).hasMessageContaining("ends after 4000 bytes");
            try (DeviceStream stream = gpu.wrapStream(handle[0])) {
                assertThatThrownBy(() -> gpu.wrapStream(handle[0])).hasMessageContaining("wrapped already");
                call("cuStreamBeginCapture_v2", handle[0], 0);
                call("cuMemsetD32Async", ours.deviceAddress(), 7, 1000L, stream.handle());
                IntStream.range(0, 200).forEach(_ -> shmem.world().on(stream).reduce(Op.SUM, sum, ours, 1000));
                shmem.world().on(stream).exchange().send(sum, 0).recv(theirs, 0).run();
                call("cuStreamEndCapture", handle[0], graph);
                call("cuGraphInstantiateWithFlags", executable, graph[0], 0L);
                call("cuGraphLaunch", executable[0], handle[0]);
            }
            int[] read = new int[1000];
            call("cuMemcpyDtoH_v2", read, memory[0], 4000L);
            assertThat(read).containsOnly(7);
            call("cuStreamDestroy_v2", handle[0]);
            call("cuMemFree_v2", memory[0]);
        });
    }

    @Test
    void aGpuThatIsNotThereLeavesTheJobAlive() {
        TestJob.run(2, "", shmem -> {
            assertThatThrownBy(() -> shmem.device(shmem.myPe() * 99))
                    .isInstanceOf(DeviceUnavailableException.class)
                    .hasMessageContaining("there is no GPU 99");
            assertThat(shmem.device().ordinal()).isZero();
        });
    }

    @ParameterizedTest
    @CsvSource({
        "-n 2,deviceCollectives",
        "-n 3,deviceCollectives",
        "-n 2,deviceMessages",
        "-n 3,deviceMessages",
        "-n 2 --mca spml_cuda_wait kernel,deviceCollectives"
    })
    void processesMatchTheModel(String options, String scenario) throws Exception {
        Launch.scenario(options, scenario).await().assertQuietSuccess();
    }
}
