import java.util.Locale;
import org.oshmem.Allocator;
import org.oshmem.Shmem;
import org.oshmem.Span;
import org.oshmem.SymmetricDoubles;

/**
 * The FT problem of the NAS Parallel Benchmarks: a 3-D diffusion equation, solved with FFTs. Each transform needs one
 * global transpose, which is an all-to-all.
 *
 * <pre>oshmem run -n 4 NasFt.java [S|W|A|B] [--device]</pre>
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
    private final double[] space, spectrum, evolved;
    private final SymmetricDoubles sent, received, sums;
    private final Fft alongX, alongY, alongZ;

    public static void main(String[] args) {
        Problem problem = new Problem(64, 64, 64, 6);
        boolean onDevice = false;
        for (String arg : args) {
            switch (arg) {
                case "S", "s" -> problem = new Problem(64, 64, 64, 6);
                case "W", "w" -> problem = new Problem(128, 128, 32, 6);
                case "A", "a" -> problem = new Problem(256, 256, 128, 6);
                case "B", "b" -> problem = new Problem(512, 256, 256, 20);
                case "--device" -> onDevice = true;
                default -> throw new IllegalArgumentException("\"" + arg + "\" is not S, W, A, B or --device");
            }
        }
        solve(problem, onDevice);
    }

    private static void solve(Problem problem, boolean onDevice) {
        Shmem.run(shmem -> {
            NasFt ft = new NasFt(shmem, problem, onDevice);
            ft.randomize();
            ft.forward();
            for (int t = 1; t <= problem.steps(); t++) {
                ft.evolve(t);
                ft.backward();
                ft.printChecksum(t);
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
        space = new double[planes * ny * nx * 2];
        spectrum = new double[n * block];
        evolved = new double[n * block];
        alongX = new Fft(nx);
        alongY = new Fft(ny);
        alongZ = new Fft(nz);

        // The one all-to-all serves both memory spaces: its arrays decide where it runs.
        Allocator allocator = onDevice ? shmem.device() : shmem;
        sent = allocator.mallocDoubles((long) n * block);
        received = allocator.mallocDoubles((long) n * block);
        sums = shmem.mallocDoubles(2L * n);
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
            space[i] = Math.scalb((double) x, -46);
        }
    }

    private void forward() {
        transformPlanes(1);
        forEachRun((inSpace, inBlocks, length) ->
                shmem.put(sent, inBlocks, Span.of(space), inSpace, length, shmem.myPe()));
        shmem.quiet();
        shmem.world().alltoall(received, sent, block);
        Span.of(spectrum).copyFrom(received);
        alongZ.transform(spectrum, 0, myRows * nx, 1, rows * nx, 1);
    }

    private void backward() {
        alongZ.transform(evolved, 0, myRows * nx, 1, rows * nx, -1);
        sent.copyFrom(Span.of(evolved));
        shmem.world().alltoall(received, sent, block);
        forEachRun((inSpace, inBlocks, length) ->
                shmem.get(Span.of(space), inSpace, received, inBlocks, length, shmem.myPe()));
        transformPlanes(-1);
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
                double outer = inZ[z] * inY[firstY + y];
                for (int x = 0, at = (z * rows + y) * nx * 2; x < nx; x++, at += 2) {
                    evolved[at] = spectrum[at] * outer * inX[x];
                    evolved[at + 1] = spectrum[at + 1] * outer * inX[x];
                }
            }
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
        double[] sum = new double[2];
        for (int j = 1; j <= 1024; j++) {
            int z = 5 * j % nz - firstZ;
            if (z >= 0 && z < myPlanes) {
                int at = ((z * ny + 3 * j % ny) * nx + j % nx) * 2;
                sum[0] += space[at];
                sum[1] += space[at + 1];
            }
        }
        shmem.put(sums, 2L * shmem.myPe(), Span.of(sum), 0, 2, 0);
        shmem.barrierAll();
        if (shmem.myPe() == 0) {
            double real = 0, imaginary = 0, points = (double) nx * ny * nz;
            for (long pe = 0; pe < shmem.nPes(); pe++) {
                real += sums.get(2 * pe);
                imaginary += sums.get(2 * pe + 1);
            }
            IO.println(String.format(Locale.ROOT, "%d %.10f %.10f", t, real / points, imaginary / points));
        }
    }

    /** Radix-2 FFTs of one length. Lines go through a buffer in batches, so the inner loop is long and contiguous. */
    private static final class Fft {
        private static final int BATCH = 16;

        private final int n;
        private final double[] cos, sin, re, im;

        Fft(int n) {
            this.n = n;
            cos = new double[n / 2];
            sin = new double[n / 2];
            for (int k = 0; k < n / 2; k++) {
                cos[k] = Math.cos(2 * Math.PI * k / n);
                sin[k] = Math.sin(2 * Math.PI * k / n);
            }
            re = new double[n * BATCH];
            im = new double[n * BATCH];
        }

        /** Point k of line l is complex number {@code start + l * lineStep + k * pointStep}. Unscaled. */
        void transform(double[] data, int start, int lines, int lineStep, int pointStep, int sign) {
            int unusedBits = Integer.numberOfLeadingZeros(n) + 1;
            for (int line = 0; line < lines; line += BATCH) { // the grids make lines a multiple of BATCH
                for (int k = 0; k < n; k++) {
                    int to = (Integer.reverse(k) >>> unusedBits) * BATCH;
                    for (int b = 0, at = 2 * (start + line * lineStep + k * pointStep);
                            b < BATCH;
                            b++, at += 2 * lineStep) {
                        re[to + b] = data[at];
                        im[to + b] = data[at + 1];
                    }
                }
                butterflies(sign);
                for (int k = 0; k < n; k++) {
                    for (int b = 0, at = 2 * (start + line * lineStep + k * pointStep);
                            b < BATCH;
                            b++, at += 2 * lineStep) {
                        data[at] = re[k * BATCH + b];
                        data[at + 1] = im[k * BATCH + b];
                    }
                }
            }
        }

        private void butterflies(int sign) {
            for (int half = 1; half < n; half *= 2) {
                for (int pair = 0; pair < n / 2; pair++) {
                    int k = pair % half;
                    double wr = cos[k * (n / 2 / half)], wi = sign * sin[k * (n / 2 / half)];
                    for (int b = 0, p = (2 * pair - k) * BATCH, q = p + half * BATCH; b < BATCH; b++, p++, q++) {
                        double tr = wr * re[q] - wi * im[q], ti = wr * im[q] + wi * re[q];
                        re[q] = re[p] - tr;
                        im[q] = im[p] - ti;
                        re[p] += tr;
                        im[p] += ti;
                    }
                }
            }
        }
    }
}
