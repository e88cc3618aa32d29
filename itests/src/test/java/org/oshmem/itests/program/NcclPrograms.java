package org.oshmem.itests.program;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.oshmem.JobFailedException;
import org.oshmem.Op;
import org.oshmem.Shmem;
import org.oshmem.Span;
import org.oshmem.SymmetricDoubles;
import org.oshmem.SymmetricFloats;
import org.oshmem.SymmetricLongs;
import org.oshmem.device.DeviceGraph;
import org.oshmem.device.DeviceStream;
import org.oshmem.device.StreamTeam;
import org.oshmem.itests.model.CollectiveModel;
import org.oshmem.itests.model.DeviceMessageModel;
import org.oshmem.itests.model.DeviceSpans;

/** What tests run on NCCL: as threads on the simulated one, and as processes on the real one. */
public final class NcclPrograms {
    private NcclPrograms() {}

    public static void main(String[] arguments) {
        Shmem.run(shmem -> {
            switch (arguments[0]) {
                case "models" -> models(shmem);
                case "arithmetic" -> arithmetic(shmem);
                case "exits" -> exitWhileNcclStarts(shmem, Long.parseLong(arguments[1]));
                default -> waitToBeKilled(shmem);
            }
        });
    }

    public static void models(Shmem shmem) {
        GpuPrograms.collectives(shmem, 8);
        GpuPrograms.replays(shmem, 200, 2);
        DeviceMessageModel.check(shmem, shmem.world(), 20_000, 3);
    }

    public static void arithmetic(Shmem shmem) {
        new CollectiveModel(shmem.device(), shmem.nPes()).checkEveryReduction(shmem.world(), 300);
        new DeviceSpans(shmem, 3000, true).checkEveryKind();
        nansHaveJavasBits(shmem);
        leaveAGraphOpen(shmem);
    }

    /** The last element is a NaN with a sign and a payload, and the first becomes one. */
    private static void nansHaveJavasBits(Shmem shmem) {
        int count = 5000;
        SymmetricFloats floats = shmem.device().mallocFloats(count);
        SymmetricDoubles doubles = shmem.device().mallocDoubles(count);
        float infinity = shmem.myPe() == 0 ? Float.POSITIVE_INFINITY : Float.NEGATIVE_INFINITY;
        floats.fill(Float.NEGATIVE_INFINITY);
        floats.slice(0, 1).fill(infinity);
        floats.slice(count - 1, 1).copyFrom(Span.of(new float[] {Float.intBitsToFloat(0xFFC00123)}));
        doubles.fill(Double.NEGATIVE_INFINITY);
        doubles.slice(0, 1).fill(infinity);
        doubles.slice(count - 1, 1).copyFrom(Span.of(new double[] {Double.longBitsToDouble(0xFFF8000000000123L)}));
        shmem.world().reduce(Op.SUM, floats, floats, count);
        shmem.world().reduce(Op.SUM, doubles, doubles, count);
        float[] sums = floats.toArray();
        double[] wideSums = doubles.toArray();
        float[] expected = new float[count];
        IntStream.range(0, count)
                .forEach(i -> expected[i] = i % (count - 1) == 0 ? Float.NaN : Float.NEGATIVE_INFINITY);
        assertThat(IntStream.range(0, count)
                        .filter(i -> Float.floatToRawIntBits(sums[i]) != Float.floatToIntBits(expected[i])
                                || Double.doubleToRawLongBits(wideSums[i]) != Double.doubleToLongBits(expected[i])))
                .isEmpty();
    }

    /** NCCL would wait at its end for that graph. */
    private static void leaveAGraphOpen(Shmem shmem) {
        SymmetricLongs sums = shmem.device().mallocLongs(300);
        DeviceStream stream = shmem.device().createStream();
        sums.fill(1);
        stream.capture(() -> shmem.world().on(stream).reduce(Op.SUM, sums, sums, sums.length()))
                .launch(stream);
        stream.synchronize();
        assertThat(LongStream.of(sums.toArray()).distinct()).containsExactly((long) shmem.nPes());
    }

    private static void exitWhileNcclStarts(Shmem shmem, long afterMillis) throws InterruptedException {
        Thread.ofPlatform().daemon().start(() -> {
            try {
                while (!Files.readString(Path.of("/proc/self/maps")).contains("libnccl")) {
                    Thread.sleep(5);
                }
                Thread.sleep(afterMillis);
                shmem.globalExit(3);
            } catch (IOException | InterruptedException e) {
                throw new IllegalStateException(e);
            }
        });
        shmem.device();
        Thread.sleep(30_000);
    }

    /** PE 1 stops making calls. The others are left with kernels of both their communicators on the GPU. */
    private static void waitToBeKilled(Shmem shmem) throws InterruptedException {
        SymmetricLongs a = shmem.device().mallocLongs(2000), b = shmem.device().mallocLongs(2000);
        try (DeviceStream stream = shmem.device().createStream();
                DeviceStream other = shmem.device().createStream()) {
            StreamTeam world = shmem.world().on(stream);
            DeviceGraph graph = stream.capture(() -> world.reduce(Op.SUM, a, a, a.length()));
            graph.launch(stream);
            stream.synchronize();
            if (shmem.myPe() != 1) {
                graph.launch(stream);
                shmem.world().on(other).exchange().recv(b, 1).run();
            }
            System.out.println(shmem.myPe() + " " + ProcessHandle.current().pid());
            if (shmem.myPe() == 1) {
                Thread.sleep(60_000);
            }
        } catch (JobFailedException e) {
            // Closing a stream of a failed job waits 5 s for it, and the launcher kills a PE sooner than that.
            System.out.println("released: " + e.getMessage());
            throw e;
        }
    }
}
