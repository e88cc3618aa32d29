import static java.lang.foreign.ValueLayout.JAVA_DOUBLE;

import java.lang.foreign.MemorySegment;
import java.util.Locale;
import org.oshmem.Op;
import org.oshmem.Shmem;
import org.oshmem.SymmetricDoubles;

/**
 * The FT problem of the NAS Parallel Benchmarks: a 3-D diffusion equation, solved with FFTs. Each transform needs one
 * global transpose, which is an all-to-all.
 *
 * <pre>oshmem run -n 4 NasFt.java [S|W|A|B] [--device] [--time]</pre>
 *
 * <p>Complex numbers are pairs of doubles. In space, a PE holds {@code planes} planes, as [z][y][x]. In frequency it
 * holds {@code rows} values of y, as [z][y][x] too. Where the PEs do not divide the grid, the last ones hold less.
 */
public final class NasFt {
    private record Problem(int nx, int ny, int nz, int steps) {}

    private static final double ALPHA = 1e-6;
    private static final long SEED = 314159265;
    private static final long MULTIPLIER = 1220703125; // 5^13
    private static final long MODULUS_MASK = (1L << 46) - 1;

    private final Shmem shmem;
    private final int nx, ny, nz;
    private final int planes, rows; // for each PE, rounded up
    private final int firstZ, firstY, myPlanes, myRows;
    private final int block; // doubles that one PE sends to another
    private final SymmetricDoubles space, packed, spectrum, evolved, sums;
    private final SymmetricDoubles[] onGpu; // for --device: what is sent, and what is received
    private final Fft alongX, alongY, alongZ;
    private long transposeNanos;

    public static void main(String[] args) {
        Problem problem = new Problem(64, 64, 64, 6);
        boolean onDevice = false, showsTime = false;
        for (String arg : args) {
            switch (arg) {
                case "S", "s" -> problem = new Problem(64, 64, 64, 6);
                case "W", "w" -> problem = new Problem(128, 128, 32, 6);
                case "A", "a" -> problem = new Problem(256, 256, 128, 6);
                case "B", "b" -> problem = new Problem(512, 256, 256, 20);
                case "--device" -> onDevice = true;
                case "--time" -> showsTime = true;
                default -> throw new IllegalArgumentException("\"" + arg + "\" is not S, W, A, B, --device or --time");
            }
        }
        solve(problem, onDevice, showsTime);
    }

    private static void solve(Problem problem, boolean onDevice, boolean showsTime) {
        Shmem.run(shmem -> {
            NasFt ft = new NasFt(shmem, problem, onDevice);
            long start = System.nanoTime();
            ft.randomize();
            ft.forward();
            for (int t = 1; t <= problem.steps(); t++) {
                ft.evolve(t);
                ft.backward();
                ft.printChecksum(t);
            }
            if (showsTime && shmem.myPe() == 0) {
                IO.println(String.format(
                        Locale.ROOT,
                        "%.6f s in the transposes, and %.6f s in all",
                        ft.transposeNanos / 1e9,
                        (System.nanoTime() - start) / 1e9));
            }
        });
    }

    private NasFt(Shmem shmem, Problem problem, boolean onDevice) {
        this.shmem = shmem;
        int n = shmem.nPes();
        nx = problem.nx();
        ny = problem.ny();
        nz = problem.nz();
        planes = Math.ceilDiv(nz, n);
        rows = Math.ceilDiv(ny, n);
        firstZ = shmem.myPe() * planes;
        firstY = shmem.myPe() * rows;
        myPlanes = Math.clamp(nz - firstZ, 0, planes);
        myRows = Math.clamp(ny - firstY, 0, rows);
        block = planes * rows * nx * 2;
        space = shmem.mallocDoubles(2L * planes * ny * nx);
        packed = shmem.mallocDoubles((long) n * block);
        spectrum = shmem.mallocDoubles(packed.length());
        evolved = shmem.mallocDoubles(packed.length());
        sums = shmem.mallocDoubles(2);
        onGpu = new SymmetricDoubles[onDevice ? 2 : 0];
        for (int i = 0; i < onGpu.length; i++) {
            onGpu[i] = shmem.device().mallocDoubles(packed.length());
        }
        alongX = new Fft(nx);
        alongY = new Fft(ny);
        alongZ = new Fft(nz);
    }

    /** Fills this PE's planes, jumping to its part of the one random sequence. */
    private void randomize() {
        long x = SEED;
        long power = MULTIPLIER;
        for (long skip = 2L * firstZ * ny * nx; skip > 0; skip >>= 1) {
            x = (skip & 1) == 0 ? x : x * power & MODULUS_MASK;
            power = power * power & MODULUS_MASK;
        }
        for (int i = 0; i < myPlanes * ny * nx * 2; i++) {
            x = x * MULTIPLIER & MODULUS_MASK;
            space.set(i, x * 0x1p-46);
        }
    }

    private void forward() {
        transformPlanes(1);
        transpose(() -> {
            forEachRun(
                    (inSpace, inBlocks, length) -> shmem.get(packed, inBlocks, space, inSpace, length, shmem.myPe()));
            alltoall(spectrum, packed);
        });
        alongZ.transform(spectrum, 0, myRows * nx, 1, rows * nx, 1);
    }

    private void backward() {
        alongZ.transform(evolved, 0, myRows * nx, 1, rows * nx, -1);
        transpose(() -> {
            alltoall(packed, evolved);
            forEachRun(
                    (inSpace, inBlocks, length) -> shmem.get(space, inSpace, packed, inBlocks, length, shmem.myPe()));
        });
        transformPlanes(-1);
    }

    /** Times a transpose. The barrier keeps the wait for a slower PE's FFTs out of the measurement. */
    private void transpose(Runnable steps) {
        shmem.barrierAll();
        long start = System.nanoTime();
        steps.run();
        transposeNanos += System.nanoTime() - start;
    }

    /** The same call serves both memory spaces: its arrays decide where it runs. */
    private void alltoall(SymmetricDoubles dest, SymmetricDoubles source) {
        if (onGpu.length == 0) {
            shmem.world().alltoall(dest, source, block);
        } else {
            onGpu[0].copyFrom(source);
            shmem.world().alltoall(onGpu[1], onGpu[0], block);
            dest.copyFrom(onGpu[1]);
        }
    }

    private interface RunCopier {
        void copy(int inSpace, int inBlocks, int length);
    }

    /** Visits the rows of each plane that belong to each peer. They are contiguous in both layouts. */
    private void forEachRun(RunCopier copier) {
        for (int z = 0; z < myPlanes; z++) {
            for (int y = 0, peer = 0; y < ny; y += rows, peer++) {
                copier.copy((z * ny + y) * nx * 2, peer * block + z * rows * nx * 2, Math.min(rows, ny - y) * nx * 2);
            }
        }
    }

    private void transformPlanes(int sign) {
        for (int z = 0; z < myPlanes; z++) {
            alongX.transform(space, z * ny * nx, ny, nx, 1, sign);
            alongY.transform(space, z * ny * nx, nx, 1, nx, sign);
        }
    }

    /** Damps each frequency for time t. The factor is a product of one for each axis. */
    private void evolve(int t) {
        double[] inX = damping(nx, t), inY = damping(ny, t), inZ = damping(nz, t);
        for (int z = 0; z < nz; z++) {
            for (int y = 0; y < myRows; y++) {
                dampRow((z * rows + y) * nx * 2, inZ[z] * inY[firstY + y], inX);
            }
        }
    }

    private void dampRow(int start, double outer, double[] inX) {
        for (int i = 0; i < 2 * nx; i++) {
            evolved.set(start + i, spectrum.get(start + i) * outer * inX[i / 2]);
        }
    }

    private static double[] damping(int n, int t) {
        double[] factors = new double[n];
        for (int i = 0; i < n; i++) {
            double frequency = i < n / 2 ? i : i - n;
            factors[i] = Math.exp(-4 * Math.PI * Math.PI * ALPHA * t * frequency * frequency);
        }
        return factors;
    }

    private void printChecksum(int t) {
        sums.fill(0);
        for (int j = 1; j <= 1024; j++) {
            int z = 5 * j % nz - firstZ;
            if (z >= 0 && z < myPlanes) {
                int at = ((z * ny + 3 * j % ny) * nx + j % nx) * 2;
                sums.set(0, sums.get(0) + space.get(at));
                sums.set(1, sums.get(1) + space.get(at + 1));
            }
        }
        shmem.world().reduce(Op.SUM, sums, sums, 2);
        if (shmem.myPe() == 0) {
            double points = (double) nx * ny * nz;
            IO.println(String.format(Locale.ROOT, "%d %.10f %.10f", t, sums.get(0) / points, sums.get(1) / points));
        }
    }

    /** Radix-2 FFTs of one length. Lines go through a buffer in batches, so the inner loop is long and contiguous. */
    private static final class Fft {
        private static final int BATCH = 16;

        private final int n;
        private final double[] cos, sin;
        private final double[][] re, im;

        Fft(int n) {
            this.n = n;
            cos = new double[n / 2];
            sin = new double[n / 2];
            for (int k = 0; k < n / 2; k++) {
                cos[k] = Math.cos(2 * Math.PI * k / n);
                sin[k] = Math.sin(2 * Math.PI * k / n);
            }
            re = new double[n][BATCH];
            im = new double[n][BATCH];
        }

        /** Point k of line l is complex number {@code start + l * lineStep + k * pointStep}. Unscaled. */
        void transform(SymmetricDoubles array, int start, int lines, int lineStep, int pointStep, int sign) {
            MemorySegment data = array.segment();
            int unusedBits = Integer.numberOfLeadingZeros(n) + 1;
            for (int line = 0; line < lines; line += BATCH) { // the grids make lines a multiple of BATCH
                for (int k = 0; k < n; k++) {
                    load(Integer.reverse(k) >>> unusedBits, data, start + line * lineStep + k * pointStep, lineStep);
                }
                butterflies(sign);
                for (int k = 0; k < n; k++) {
                    store(k, data, start + line * lineStep + k * pointStep, lineStep);
                }
            }
        }

        private void load(int point, MemorySegment data, long first, long step) {
            for (int b = 0; b < BATCH; b++) {
                re[point][b] = data.getAtIndex(JAVA_DOUBLE, 2 * (first + b * step));
                im[point][b] = data.getAtIndex(JAVA_DOUBLE, 2 * (first + b * step) + 1);
            }
        }

        private void store(int point, MemorySegment data, long first, long step) {
            for (int b = 0; b < BATCH; b++) {
                data.setAtIndex(JAVA_DOUBLE, 2 * (first + b * step), re[point][b]);
                data.setAtIndex(JAVA_DOUBLE, 2 * (first + b * step) + 1, im[point][b]);
            }
        }

        private void butterflies(int sign) {
            for (int half = 1; half < n; half *= 2) {
                for (int pair = 0; pair < n / 2; pair++) {
                    int k = pair & (half - 1), p = 2 * pair - k;
                    double wr = cos[k * (n / 2 / half)], wi = sign * sin[k * (n / 2 / half)];
                    double[] pr = re[p], pi = im[p], qr = re[p + half], qi = im[p + half];
                    for (int b = 0; b < BATCH; b++) {
                        double tr = wr * qr[b] - wi * qi[b], ti = wr * qi[b] + wi * qr[b];
                        qr[b] = pr[b] - tr;
                        qi[b] = pi[b] - ti;
                        pr[b] += tr;
                        pi[b] += ti;
                    }
                }
            }
        }
    }
}
