import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.SplittableRandom;
import org.oshmem.MessageGroup;
import org.oshmem.Shmem;
import org.oshmem.Span;
import org.oshmem.SymmetricFloats;
import org.oshmem.SymmetricLongs;
import org.oshmem.device.Device;
import org.oshmem.device.DeviceGraph;
import org.oshmem.device.DeviceKernel;
import org.oshmem.device.DeviceModule;
import org.oshmem.device.DeviceStream;

/**
 * Jacobi steps on a square grid on the GPU. Each PE has a band of rows, between two halo rows. The kernel puts and signals
 * its edge rows itself; with {@code --graph}, a CUDA graph exchanges them. The result must equal a single PE's.
 *
 * <pre>oshmem run -n 4 --threads Jacobi.java [SIDE] [--graph]</pre>
 */
public final class Jacobi {
    private static final int STEPS = 200;
    private static final int ROUNDS = 5;
    private static final int THREADS = 256;
    private static final String KERNELS = """
            #include "oshmem.cuh"
            using namespace oshmem;

            __device__ void relax_row(float* __restrict__ to, const float* __restrict__ from, int side, long row) {
                for (int column = 4 * threadIdx.x; column < side; column += 4 * blockDim.x) {
                    const float* at = from + row * side + column;
                    float4 up = *(float4*)(at - side), mid = *(float4*)at, down = *(float4*)(at + side);
                    float left = column == 0 ? 0 : at[-1], right = column + 4 == side ? 0 : at[4];
                    *(float4*)(to + row * side + column) = {
                        (up.x + down.x + left + mid.y) / 4, (up.y + down.y + mid.x + mid.z) / 4,
                        (up.z + down.z + mid.y + mid.w) / 4, (up.w + down.w + mid.z + right) / 4};
                }
            }

            extern "C" __global__ void relax(float* to, const float* from, int side) {
                relax_row(to, from, side, 1 + blockIdx.x);
            }

            // halos[0] and [1] count the rows received from above and below. Edge rows go first, so peers wait less.
            extern "C" __global__ void __launch_bounds__(256, 8)
            relax_and_put(Shmem shmem, float* to, const float* from, int side, u64* halos, u64 step) {
                long turn = blockIdx.x, rows = gridDim.x, row = turn == 0 ? 1 : turn == 1 ? rows : turn;
                int peer = turn < 2 ? shmem.my_pe() + 2 * turn - 1 : -1;
                if (peer < 0 || peer == shmem.n_pes()) return relax_row(to, from, side, row);
                shmem.wait_until(Block(), halos + turn, Cmp::GE, step);
                relax_row(to, from, side, row);
                float* halo = to + (turn == 0 ? rows + 1 : 0) * side;
                shmem.put_signal(Block(), halo, to + row * side, side, halos + 1 - turn, 1, SignalOp::ADD, peer);
            }
            """;

    private final Shmem shmem;
    private final Device gpu;
    private final DeviceModule module;
    private final DeviceStream stream;
    private final int side;
    private final int rows;

    /** Two copies of some rows and their halos: even steps read the first, and odd ones the second. */
    private record Grid(SymmetricFloats even, SymmetricFloats odd) {}

    private Jacobi(Shmem shmem, int side) {
        if (side % 4 != 0 || side % shmem.nPes() != 0 || side < 2 * shmem.nPes() || side > 32768) {
            throw new IllegalArgumentException(
                    "the side must be a multiple of 4 and of the PEs, with 2 rows for each, up to 32768");
        }
        this.shmem = shmem;
        this.gpu = shmem.device();
        this.module = gpu.compile("jacobi.cu", KERNELS);
        this.stream = gpu.createStream();
        this.side = side;
        this.rows = side / shmem.nPes();
    }

    public static void main(String[] args) {
        boolean usesGraph = List.of(args).contains("--graph");
        int side = args.length > (usesGraph ? 1 : 0) ? Integer.parseInt(args[0]) : 8192;
        Shmem.run(shmem -> new Jacobi(shmem, side).run(usesGraph));
    }

    private void run(boolean usesGraph) {
        int me = shmem.myPe();
        Grid band = grid(me * rows, rows), whole = grid(0, side);
        double together = time(usesGraph ? exchanging(band) : putting(band));
        double alone = time(me == 0 ? alone(whole) : () -> {});
        float[] expected = new float[rows * side];
        shmem.get(
                Span.of(expected),
                whole.even.slice((1 + (long) me * rows) * side, expected.length),
                expected.length,
                0);
        if (!Arrays.equals(band.even.slice(side, expected.length).toArray(), expected)) {
            throw new IllegalStateException("the rows of PE " + me + " are wrong");
        }
        shmem.barrierAll();
        if (me == 0) {
            IO.println(String.format(Locale.ROOT, "right; %.1f us for a step, and %.1f on one PE", together, alone));
        }
    }

    private Grid grid(int firstRow, int count) {
        Grid grid = new Grid(gpu.mallocFloats((count + 2L) * side), gpu.mallocFloats((count + 2L) * side));
        float[] values = new float[side];
        for (int row = 0; row < count + 2; row++) {
            SplittableRandom random = new SplittableRandom(firstRow + row);
            for (int column = 0; column < side; column++) {
                values[column] = random.nextFloat();
            }
            row(grid.even, row).copyFrom(Span.of(values));
        }
        stream.copy(grid.odd, grid.even, grid.even.length());
        stream.synchronize();
        return grid;
    }

    private SymmetricFloats row(SymmetricFloats values, int row) {
        return values.slice((long) row * side, side);
    }

    /** Returns the lowest time of a step, in microseconds. */
    private double time(Runnable twoSteps) {
        double best = Double.MAX_VALUE;
        for (int round = 0; round < ROUNDS; round++) {
            shmem.barrierAll();
            long start = System.nanoTime();
            for (int step = 0; step < STEPS; step += 2) {
                twoSteps.run();
            }
            stream.synchronize();
            shmem.barrierAll();
            best = Math.min(best, (System.nanoTime() - start) / 1e3 / STEPS);
        }
        return best;
    }

    private Runnable alone(Grid grid) {
        DeviceKernel relax = module.kernel("relax");
        return () -> {
            relax.launch(stream, side, THREADS, grid.odd, grid.even, side);
            relax.launch(stream, side, THREADS, grid.even, grid.odd, side);
        };
    }

    private Runnable putting(Grid grid) {
        DeviceKernel relax = module.kernel("relax_and_put").withWaitingBlocks(2);
        SymmetricLongs halos = gpu.mallocLongs(2);

        long[] step = {0};
        return () -> {
            relax.launch(stream, rows, THREADS, grid.odd, grid.even, side, halos, step[0]++);
            relax.launch(stream, rows, THREADS, grid.even, grid.odd, side, halos, step[0]++);
        };
    }

    private Runnable exchanging(Grid grid) {
        DeviceGraph graph = stream.capture(() -> {
            relaxAndExchange(grid.odd, grid.even);
            relaxAndExchange(grid.even, grid.odd);
        });
        return () -> graph.launch(stream);
    }

    private void relaxAndExchange(SymmetricFloats to, SymmetricFloats from) {
        int me = shmem.myPe();
        module.kernel("relax").launch(stream, rows, THREADS, to, from, side);
        MessageGroup halos = shmem.world().on(stream).exchange();
        if (me > 0) {
            halos.send(row(to, 1), me - 1).recv(row(to, 0), me - 1);
        }
        if (me < shmem.nPes() - 1) {
            halos.send(row(to, rows), me + 1).recv(row(to, rows + 1), me + 1);
        }
        halos.run();
    }
}
