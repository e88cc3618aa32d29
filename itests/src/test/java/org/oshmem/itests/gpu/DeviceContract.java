package org.oshmem.itests.gpu;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.List;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.oshmem.Cmp;
import org.oshmem.JobFailedException;
import org.oshmem.Op;
import org.oshmem.OutOfSymmetricMemoryException;
import org.oshmem.Shmem;
import org.oshmem.Span;
import org.oshmem.Symmetric;
import org.oshmem.SymmetricBytes;
import org.oshmem.SymmetricFloats;
import org.oshmem.SymmetricInts;
import org.oshmem.SymmetricLongs;
import org.oshmem.Team;
import org.oshmem.device.Device;
import org.oshmem.device.DeviceGraph;
import org.oshmem.device.DeviceStream;
import org.oshmem.device.StreamTeam;
import org.oshmem.itests.model.AlltoallModel;
import org.oshmem.itests.model.CollectiveModel;
import org.oshmem.itests.model.HeapModel;
import org.oshmem.itests.model.StreamRing;
import org.oshmem.itests.model.TransferModel;
import org.oshmem.itests.support.TestJob;
import org.oshmem.testkit.model.Bytes;

/** What device arrays and streams do, whatever provides them. */
abstract class DeviceContract {
    abstract String settings();

    /** The most bytes for one peer that the model tries. */
    abstract int maxBytes();

    final void run(int n, Shmem.Program program) {
        TestJob.run(n, settings(), program);
    }

    static AlltoallModel.Caller ordered(Team team, DeviceStream stream) {
        return new AlltoallModel.Caller() {
            @Override
            public <T> void call(Symmetric<T> dest, Symmetric<T> source, int destStride, int sourceStride, int count) {
                if (destStride == 1 && sourceStride == 1) {
                    team.on(stream).alltoall(dest, source, count);
                } else {
                    team.on(stream).alltoalls(dest, source, destStride, sourceStride, count);
                }
                stream.synchronize();
            }
        };
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 2, 3, 4, 5, 6, 7, 8, 9})
    void alltoallsMatchTheModel(int n) {
        run(n, shmem -> {
            Device gpu = shmem.device();
            AlltoallModel.check(shmem, gpu, AlltoallModel.blocking(shmem.world()), 100L * n, maxBytes());
            AlltoallModel.check(shmem, gpu, ordered(shmem.world(), gpu.createStream()), 1000L * n, maxBytes());
        });
    }

    @Test
    void transfersMatchTheModelBetweenAllSpaces() {
        run(3, shmem -> {
            Device gpu = shmem.device();
            TransferModel.check(shmem, gpu, gpu);
            TransferModel.check(shmem, gpu, shmem);
            TransferModel.check(shmem, shmem, gpu);
            TransferModel.checkElements(shmem, gpu);
        });
    }

    @Test
    void otherDataMoversAndSubTeamsMatchTheModel() {
        List<CollectiveModel.Kind> movers = List.of(
                CollectiveModel.Kind.BROADCAST,
                CollectiveModel.Kind.FCOLLECT,
                CollectiveModel.Kind.COLLECT,
                CollectiveModel.Kind.ALLTOALL);
        run(5, shmem -> {
            CollectiveModel model = new CollectiveModel(shmem.device(), 5);
            model.check(shmem.world(), 1, movers, 40);
            try (Team column = shmem.world().split2d(2).y()) {
                model.check(column, 2, movers, 40);
            }
            SymmetricInts array = shmem.device().mallocInts(2);
            array.fill(3);
            assertThat(shmem.realloc(array, 3).toArray()).containsExactly(3, 3, 0);
        });
    }

    @Test
    void transfersLargerThanTheStagingArriveWhole() {
        run(2, shmem -> {
            int bytes = (9 << 20) + 3, peer = 1 - shmem.myPe();
            SymmetricBytes onGpu = shmem.device().mallocBytes(bytes), onHost = shmem.mallocBytes(bytes);
            shmem.put(onGpu, Span.of(Bytes.random(1, shmem.myPe(), bytes)), bytes, peer);
            shmem.barrierAll();
            shmem.put(onHost, onGpu, bytes, peer);
            shmem.barrierAll();
            Bytes.expect(onGpu.toArray(), Bytes.random(1, peer, bytes), "the device array");
            Bytes.expect(onHost.toArray(), Bytes.random(1, shmem.myPe(), bytes), "the host array");
        });
    }

    @Test
    void randomAllocationsStayApart() {
        run(2, shmem -> HeapModel.checkRandomAllocations(shmem, shmem.device()));
    }

    /**
     * Two all-to-alls in a row restore the data, so a long chain ends right only if every call saw the result of the
     * one before.
     */
    @ParameterizedTest
    @CsvSource({"2,1", "4,3", "3,5000", "8,700"})
    void aChainAcrossStreamsKeepsItsOrder(int n, int count) {
        run(n, shmem -> {
            Device gpu = shmem.device();
            SymmetricLongs a = gpu.mallocLongs((long) n * count),
                    b = gpu.mallocLongs((long) n * count),
                    c = gpu.mallocLongs((long) n * count);
            byte[] start = Bytes.random(3, shmem.myPe(), n * count * 8);
            Bytes.write(a, start);
            Random own = new Random(shmem.myPe());
            try (DeviceStream first = gpu.createStream();
                    DeviceStream second = gpu.createStream()) {
                for (int i = 0; i < 300; i++) {
                    TestJob.dawdle(own);
                    shmem.world().on(first).alltoall(b, a, count);
                    first.copy(a, c, c.length()); // zeros, so that a lost call shows
                    shmem.world().on(first).alltoall(a, b, count);
                    shmem.world().on(second).alltoall(b, a, count);
                    shmem.world().on(second).alltoall(a, b, count);
                }
                shmem.world().alltoall(b, a, count);
                shmem.world().alltoall(c, b, count);
                Bytes.expect(Bytes.read(c), start, "the end of the chain");
            }
        });
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 2, 5})
    void putsGetsAndSignalsKeepTheStreamsOrder(int n) {
        run(n, StreamRing::passRoundARing);
    }

    @Test
    void aGraphRunsOnlyWhenLaunchedAndOnlyOnWhatIsStillThere() {
        run(1, shmem -> {
            Device gpu = shmem.device();
            SymmetricInts from = gpu.mallocInts(2), to = gpu.mallocInts(2);
            DeviceStream stream = gpu.createStream();
            from.fill(1);
            assertThatThrownBy(() -> stream.capture(stream::synchronize)).hasMessageContaining("is being captured");
            assertThatThrownBy(() -> stream.capture(() -> stream.capture(() -> {})))
                    .hasMessageContaining("captured already");
            DeviceGraph graph = stream.capture(() -> stream.copy(to, from, 2));
            stream.synchronize();
            assertThat(to.toArray()).containsOnly(0);
            for (int value = 2; value < 4; value++) {
                from.fill(value);
                graph.launch(stream);
                stream.synchronize();
                assertThat(to.toArray()).containsOnly(value);
            }
            DeviceGraph empty = stream.capture(() -> {});
            empty.close();
            assertThatThrownBy(() -> empty.launch(stream)).hasMessageContaining("the graph is closed");
            shmem.free(from);
            assertThatThrownBy(() -> graph.launch(stream))
                    .hasMessageContaining("an array of the graph, device int[2]#1, has been freed");
        });
    }

    @Test
    void wrappedMemoryServesAsTheLocalSide() {
        run(2, shmem -> {
            Device gpu = shmem.device();
            int me = shmem.myPe(), peer = 1 - me;
            SymmetricFloats backing = gpu.mallocFloats(12), onGpu = gpu.mallocFloats(4), onHost = shmem.mallocFloats(4);
            Span<Float> all = gpu.wrapFloats(backing.deviceAddress(), 12), first = all.slice(0, 4);
            assertThat(all.slice(2, 1).deviceAddress()).isEqualTo(backing.deviceAddress() + 8);
            first.copyFrom(Span.of(new float[] {me, 1, 2, 3}));
            shmem.put(onGpu, first, 4, peer);
            shmem.iput(onHost, first, 1, 3, 2, peer);
            shmem.barrierAll();
            shmem.iget(all.slice(4, 4), onHost, 2, 1, 2, me);
            shmem.get(all.slice(8, 2), onGpu, 2, me);
            all.slice(10, 2).copyFrom(all.slice(2, 2));
            float[] read = new float[12];
            Span.of(read).copyFrom(all);
            assertThat(read).containsExactly(me, 1, 2, 3, peer, 0, 3, 0, peer, 1, 2, 3);
            assertThatThrownBy(onHost::deviceAddress).hasMessageContaining("is in host memory");
            assertThatThrownBy(() -> gpu.wrapFloats(backing.deviceAddress() + 2, 1))
                    .hasMessageContaining("not a multiple of 4");
            assertThatThrownBy(() -> gpu.wrapFloats(0, 1)).hasMessageContaining("not GPU memory");
            assertThatThrownBy(() -> gpu.wrapFloats(backing.deviceAddress(), -1))
                    .hasMessageContaining("negative");
        });
    }

    @Test
    void misuseNamesItsCause() {
        run(2, shmem -> {
            Device gpu = shmem.device();
            SymmetricLongs onGpu = gpu.mallocLongs(4), other = gpu.mallocLongs(4), onHost = shmem.mallocLongs(4);
            DeviceStream stream = gpu.createStream();
            StreamTeam ordered = shmem.world().on(stream);
            assertThat(shmem.device()).isSameAs(gpu);
            assertThatThrownBy(() -> shmem.world().alltoall(onGpu, onHost, 1))
                    .hasMessageContaining("dest is in device memory and source in host memory");
            assertThatThrownBy(() -> ordered.alltoall(onHost.slice(0, 2), onHost.slice(2, 2), 1))
                    .hasMessageContaining("both must be on the device");
            assertThatThrownBy(() -> ordered.alltoall(onGpu, other, 3)).isInstanceOf(IndexOutOfBoundsException.class);
            assertThatThrownBy(() -> ordered.reduce(Op.SUM, onHost, onHost, 1))
                    .hasMessageContaining("both must be on the device");
            assertThatThrownBy(() -> ordered.exchange().send(onHost, 0)).hasMessageContaining("is in host memory");
            assertThatThrownBy(() -> shmem.world().exchange().send(onHost, 0).recv(onGpu, 0))
                    .hasMessageContaining("must be all in one");
            assertThatThrownBy(() -> ordered.alltoallv(onGpu, other, onGpu, other))
                    .hasMessageContaining("overlap");
            assertThatThrownBy(() -> ordered.alltoallv(onGpu, onHost, other, other))
                    .hasMessageContaining("recvCounts is in host memory");
            assertThatThrownBy(() -> stream.put(onGpu, onHost, 1, 0)).hasMessageContaining("source is in host memory");
            assertThatThrownBy(() -> stream.get(onGpu, other, 1, 2)).hasMessageContaining("the PE is 2");
            assertThatThrownBy(() -> stream.copy(onGpu.slice(1, 3), onGpu, 2)).hasMessageContaining("overlap");
            assertThatThrownBy(() -> stream.signalWaitUntil(onGpu, 4, Cmp.EQ, 0))
                    .isInstanceOf(IndexOutOfBoundsException.class);
            assertThatThrownBy(() -> shmem.device(1)).hasMessageContaining("this PE uses GPU 0");
            assertThatThrownBy(() -> shmem.atomicInc(onGpu, 0, 0)).hasMessageContaining("takes host arrays");
            assertThatThrownBy(() -> shmem.waitUntil(onGpu, 0, Cmp.EQ, 1)).hasMessageContaining("takes host arrays");
            assertThatThrownBy(() -> gpu.mallocBytes(1L << 42))
                    .isInstanceOf(OutOfSymmetricMemoryException.class)
                    .hasMessageContaining("4 TiB")
                    .hasMessageContaining("out of memory");
            stream.close();
            assertThatThrownBy(() -> ordered.alltoall(onGpu, other, 1)).hasMessageContaining("the stream is closed");
            shmem.free(other);
            assertThatThrownBy(() -> shmem.world().alltoall(onGpu, other, 1)).hasMessageContaining("has been freed");
            assertThat(onGpu.toArray()).containsOnly(0);
        });
    }

    @ParameterizedTest
    @CsvSource({"1,throws", "50000,throws", "1,leaves", "50000,leaves", "1,differs", "50000,differs"})
    void aPeThatGoesWrongReleasesTheOthersAndTheGpuStaysUsable(int count, String how) {
        assertThatThrownBy(() -> run(3, shmem -> {
                    SymmetricInts dest = shmem.device().mallocInts(150_000),
                            source = shmem.device().mallocInts(150_000);
                    DeviceStream stream = shmem.device().createStream();
                    if (shmem.myPe() == 1 && how.equals("throws")) {
                        Thread.sleep(200);
                        throw new IllegalStateException("boom");
                    }
                    for (int i = 0; i < 5000 && !(shmem.myPe() == 1 && how.equals("leaves")); i++) {
                        shmem.world().on(stream).alltoall(dest, source, shmem.myPe() == 1 && i == 3 ? 2 : count);
                    }
                    stream.synchronize();
                }))
                .isInstanceOf(JobFailedException.class)
                .hasMessageContaining(Map.of("throws", "PE 1 threw", "leaves", "PE 1 left", "differs", "calls differ")
                        .get(how));
        run(3, shmem -> TransferModel.checkElements(shmem, shmem.device()));
    }
}
