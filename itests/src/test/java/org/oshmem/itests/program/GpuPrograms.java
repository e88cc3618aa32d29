package org.oshmem.itests.program;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.stream.LongStream;
import org.oshmem.Cmp;
import org.oshmem.Op;
import org.oshmem.Shmem;
import org.oshmem.SignalOp;
import org.oshmem.SymmetricLongs;
import org.oshmem.Team;
import org.oshmem.device.Device;
import org.oshmem.device.DeviceGraph;
import org.oshmem.device.DeviceStream;
import org.oshmem.device.StreamTeam;
import org.oshmem.itests.model.CollectiveModel;
import org.oshmem.itests.model.DeviceMessageModel;
import org.oshmem.itests.model.StreamCalls;

/** Checks that need a real GPU and hold however the PEs are placed on it: tests run them as threads and as processes. */
public final class GpuPrograms {
    private GpuPrograms() {}

    public static void collectives(Shmem shmem, int calls) {
        Team older = shmem.world().split2d(2).y();
        CollectiveModel model = new CollectiveModel(shmem.device(), shmem.nPes());
        model.check(shmem.world(), 1, CollectiveModel.EVERY_KIND, calls);
        model.on(StreamCalls.of(shmem, false)).check(shmem.world(), 2, CollectiveModel.EVERY_KIND, calls);
        model.on(StreamCalls.of(shmem, true)).check(older, 3, CollectiveModel.EVERY_KIND, calls / 2);
        shmem.world()
                .splitStrided(shmem.nPes() - 1, -1, Math.max(1, shmem.nPes() - 1))
                .ifPresent(backwards -> model.check(backwards, 4, CollectiveModel.EVERY_KIND, calls / 2));
    }

    public static void messages(Shmem shmem, int rounds) {
        Team older = shmem.world()
                .splitStrided(shmem.nPes() - 1, -1, Math.max(1, shmem.nPes() - 1))
                .orElse(null);
        DeviceMessageModel.check(shmem, shmem.world(), 200_000, rounds);
        DeviceMessageModel.check(shmem, older, 30_000, rounds);
    }

    /** One graph with every kind of work. Each replay depends on the one before, and on counts that change. */
    public static void replays(Shmem shmem, int count, int times) {
        Device gpu = shmem.device();
        int me = shmem.myPe(), n = shmem.nPes(), next = (me + 1) % n, previous = (me + n - 1) % n;
        SymmetricLongs value = gpu.mallocLongs((long) n * count),
                a = gpu.mallocLongs(value.length()),
                b = gpu.mallocLongs(value.length());
        SymmetricLongs sent = gpu.mallocLongs(n), received = gpu.mallocLongs(n), signal = gpu.mallocLongs(1);
        value.fill(me + 1);
        long expected = n * (n + 1L) / 2;
        try (DeviceStream stream = gpu.createStream();
                DeviceStream other = gpu.createStream()) {
            StreamTeam world = shmem.world().on(stream);
            DeviceGraph graph = stream.capture(() -> {
                world.reduce(Op.SUM, a, value, value.length());
                world.alltoall(b, a, count);
                world.exchange().send(b, next).recv(a, previous).run();
                world.barrier();
                stream.putSignal(value, a, a.length(), signal, 0, 1, SignalOp.SET, next);
                stream.signalWaitUntil(signal, 0, Cmp.EQ, 1);
                stream.signal(signal, 0, -1, SignalOp.ADD, me);
                world.alltoallv(b, received, value, sent);
            });
            for (int replay = 0; replay < times; replay++, expected *= n) {
                sent.fill((me + replay) % 2L * count);
                DeviceStream chosen = replay % 3 == 0 ? other : stream;
                graph.launch(chosen);
                if (replay % 2 == 0) {
                    shmem.world().alltoall(a, value, count);
                }
                chosen.synchronize();
                int shift = replay;
                assertThat(LongStream.of(value.toArray()).distinct()).containsExactly(expected);
                assertThat(received.toArray())
                        .isEqualTo(LongStream.range(0, n)
                                .map(pe -> (pe + shift) % 2 * count)
                                .toArray());
            }
        }
    }
}
