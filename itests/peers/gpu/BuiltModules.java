import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.function.IntToDoubleFunction;
import java.util.stream.IntStream;
import org.oshmem.Shmem;
import org.oshmem.Span;
import org.oshmem.SymmetricDoubles;
import org.oshmem.SymmetricLongs;
import org.oshmem.device.Device;
import org.oshmem.device.DeviceKernel;
import org.oshmem.device.DeviceModule;
import org.oshmem.device.DeviceStream;

/**
 * Times the kernels of {@code oshmem bench} as {@code compile} makes them, and in modules that nvcc has built from the
 * same source. Each row has the nanoseconds of the first, and each module's time over that.
 *
 * <pre>oshmem run -n 2 --threads BuiltModules.java in_kernel.cu in_kernel.ptx in_kernel.cubin</pre>
 */
public final class BuiltModules {
    private static final long ITERATIONS = 1000;
    private static final int ROUNDS = 15;

    private final Shmem shmem;
    private final List<DeviceModule> modules = new ArrayList<>();
    private final SymmetricLongs nanos;

    private BuiltModules(Shmem shmem, String source, List<byte[]> images) {
        this.shmem = shmem;
        Device gpu = shmem.device();
        modules.add(gpu.compile(source));
        images.forEach(image -> modules.add(gpu.load(image)));
        this.nanos = gpu.mallocLongs(1);
    }

    public static void main(String[] args) throws IOException {
        String source = Files.readString(Path.of(args[0]));
        List<byte[]> images = new ArrayList<>();
        for (int i = 1; i < args.length; i++) {
            images.add(Files.readAllBytes(Path.of(args[i])));
        }
        Shmem.run(shmem -> new BuiltModules(shmem, source, images).compareAll());
    }

    private static double valueOf(int pe, int index) {
        return 1e6 * (pe + 1) + index;
    }

    private void compareAll() {
        int me = shmem.myPe(), pes = shmem.nPes(), before = (me + pes - 1) % pes;
        for (int count : new int[] {2, 2048}) {
            compare(
                    "block_alltoall",
                    count,
                    pes * count,
                    threadsFor(pes * count),
                    i -> valueOf(i / count, me * count + i % count));
            compare("block_put", count, count, threadsFor(count), i -> valueOf(before, i));
        }
        compare("thread_put_rate", 1, 256, 256, i -> valueOf(before, i));
        compare("thread_get", 1, 1, 1, i -> valueOf((me + 1) % pes, i));
    }

    private static int threadsFor(int words) {
        return 32 * Math.clamp(Math.ceilDiv(words, 64), 1, 16);
    }

    private void compare(String name, long count, int words, int threads, IntToDoubleFunction expected) {
        SymmetricDoubles dest = shmem.device().mallocDoubles(words),
                source = shmem.device().mallocDoubles(words);
        source.copyFrom(Span.of(IntStream.range(0, words)
                .mapToDouble(i -> valueOf(shmem.myPe(), i))
                .toArray()));
        Object[] arguments = name.equals("thread_get")
                ? new Object[] {dest, source, dest, 0L, ITERATIONS, nanos}
                : new Object[] {dest, source, count, ITERATIONS, nanos};
        double[] right = IntStream.range(0, words).mapToDouble(expected).toArray();
        long[][] times = new long[modules.size()][ROUNDS];
        try (DeviceStream stream = shmem.device().createStream()) {
            for (int round = 0; round < ROUNDS; round++) {
                for (int module = 0; module < modules.size(); module++) {
                    dest.fill(-1);
                    times[module][round] = time(modules.get(module).kernel(name), stream, threads, arguments);
                    if (!Arrays.equals(dest.toArray(), right)) {
                        throw new IllegalStateException(name + " of module " + module + " left wrong data");
                    }
                }
            }
        }
        if (shmem.myPe() == 0) {
            print(name + "," + Double.BYTES * count + "," + shmem.nPes(), times);
        }
    }

    private long time(DeviceKernel kernel, DeviceStream stream, int threads, Object[] arguments) {
        nanos.set(0, 0);
        shmem.barrierAll();
        kernel.launch(stream, 1, threads, arguments);
        stream.synchronize();
        shmem.barrierAll();
        return nanos.get(0);
    }

    private static void print(String label, long[][] times) {
        double[] medians = Arrays.stream(times)
                .mapToDouble(each -> Arrays.stream(each).sorted().toArray()[ROUNDS / 2])
                .toArray();
        StringBuilder row = new StringBuilder(String.format(Locale.ROOT, "%s,%.1f", label, medians[0] / ITERATIONS));
        for (int module = 1; module < medians.length; module++) {
            row.append(String.format(Locale.ROOT, ",%.3f", medians[module] / medians[0]));
        }
        IO.println(row);
    }
}
