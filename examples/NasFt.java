import java.nio.ByteOrder;
import java.nio.DoubleBuffer;
import java.util.Locale;
import java.util.function.IntUnaryOperator;
import org.oshmem.Op;
import org.oshmem.Shmem;
import org.oshmem.SymmetricDoubles;

/**
 * The FT problem of the NAS Parallel Benchmarks: a 3-D diffusion equation, solved with FFTs. Each transform needs one
 * global transpose, which is an all-to-all.
 *
 * <pre>oshmem run -n 4 NasFt.java [S|W|A|B] [--device] [--time]</pre>
 *
 * <p>In space, a PE holds {@code planes} values of z, as [z][y][x]. In frequency it holds {@code columns} values of x,
 * as [z][x][y]. Where the PEs do not divide the grid, the last ones hold less. A <em>row</em> is a run along the last
 * axis: all its real parts, and then all its imaginary parts. The arithmetic is done on a {@link Sheet} of rows at a
 * time.
 */
public final class NasFt {
    private record Problem(int nx, int ny, int nz, int steps) {}

    private static final double ALPHA = 1e-6;
    private static final long SEED = 314159265;
    private static final long MULTIPLIER = 1220703125; // 5^13
    private static final long MODULUS_MASK = (1L << 46) - 1;

    private final Shmem shmem;
    private final int nx, ny, nz;
    private final int planes, columns; // for each PE, rounded up
    private final int firstZ, firstX, myPlanes, myColumns;
    private final int block; // doubles that one PE sends to another
    private final SymmetricDoubles space, blocks, spectrum, evolved, sums;
    private final SymmetricDoubles[] onGpu; // for --device: what is sent, and what is received
    private final Rows inSpace, inBlocks, inSpectrum, inEvolved;
    private final Sheet alongX, alongY, alongZ;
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
            double[][] checksums = new double[problem.steps()][];
            long start = System.nanoTime();
            ft.randomize();
            ft.transformForward();
            for (int t = 1; t <= problem.steps(); t++) {
                ft.evolveAndTransformBack(t);
                checksums[t - 1] = ft.checksum();
            }
            long nanos = System.nanoTime() - start;
            if (shmem.myPe() == 0) {
                for (int t = 1; t <= problem.steps(); t++) {
                    IO.println(
                            String.format(Locale.ROOT, "%d %.10f %.10f", t, checksums[t - 1][0], checksums[t - 1][1]));
                }
                if (showsTime) {
                    IO.println(String.format(
                            Locale.ROOT,
                            "%.6f s in the transposes, and %.6f s in all",
                            ft.transposeNanos / 1e9,
                            nanos / 1e9));
                }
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
        columns = Math.ceilDiv(nx, n);
        firstZ = shmem.myPe() * planes;
        firstX = shmem.myPe() * columns;
        myPlanes = Math.clamp(nz - firstZ, 0, planes);
        myColumns = Math.clamp(nx - firstX, 0, columns);
        block = planes * columns * ny * 2;
        space = shmem.mallocDoubles(2L * planes * ny * nx);
        blocks = shmem.mallocDoubles((long) n * block);
        spectrum = shmem.mallocDoubles(blocks.length());
        evolved = shmem.mallocDoubles(blocks.length());
        sums = shmem.mallocDoubles(2);
        onGpu = new SymmetricDoubles[onDevice ? 2 : 0];
        for (int i = 0; i < onGpu.length; i++) {
            onGpu[i] = shmem.device().mallocDoubles(blocks.length());
        }
        inSpace = new Rows(space, ny, nx, ny, y -> y);
        inBlocks = new Rows(blocks, nx, ny, columns, x -> x / columns * planes * columns + x % columns);
        inSpectrum = new Rows(spectrum, nz, ny, 1, z -> z * columns);
        inEvolved = new Rows(evolved, nz, ny, 1, z -> z * columns);
        alongX = new Sheet(nx, ny);
        alongY = new Sheet(ny, nx);
        alongZ = new Sheet(nz, ny);
    }

    /** Fills this PE's planes, jumping to its part of the one random sequence. */
    private void randomize() {
        long random = SEED;
        long power = MULTIPLIER;
        for (long skip = 2L * firstZ * ny * nx; skip > 0; skip >>= 1) {
            random = (skip & 1) == 0 ? random : random * power & MODULUS_MASK;
            power = power * power & MODULUS_MASK;
        }
        double[] row = new double[2 * nx];
        for (int i = 0; i < myPlanes * ny; i++) {
            random = fillRandomly(row, random);
            inSpace.data.put(i * row.length, row);
        }
    }

    private long fillRandomly(double[] row, long random) {
        for (int x = 0; x < nx; x++) {
            random = random * MULTIPLIER & MODULUS_MASK;
            row[x] = random * 0x1p-46;
            random = random * MULTIPLIER & MODULUS_MASK;
            row[nx + x] = random * 0x1p-46;
        }
        return random;
    }

    private void transformForward() {
        for (int z = 0; z < myPlanes; z++) {
            alongY.load(inSpace, z);
            alongY.transform(1);
            alongX.loadTransposed(alongY);
            alongX.transform(1);
            alongX.store(inBlocks, z);
        }
        transpose(spectrum, blocks);
        for (int x = 0; x < myColumns; x++) {
            alongZ.load(inSpectrum, x);
            alongZ.transform(1);
            alongZ.store(inSpectrum, x);
        }
    }

    /** Damps each frequency for time t, by a product of one factor for each axis, and returns to space. */
    private void evolveAndTransformBack(int t) {
        double[] inX = damping(nx, t), inY = damping(ny, t), inZ = damping(nz, t);
        for (int x = 0; x < myColumns; x++) {
            alongZ.load(inSpectrum, x);
            alongZ.scale(inX[firstX + x], inZ, inY);
            alongZ.transform(-1);
            alongZ.store(inEvolved, x);
        }
        transpose(blocks, evolved);
        for (int z = 0; z < myPlanes; z++) {
            alongX.load(inBlocks, z);
            alongX.transform(-1);
            alongY.loadTransposed(alongX);
            alongY.transform(-1);
            alongY.store(inSpace, z);
        }
    }

    /** The same call serves both memory spaces: its arrays decide where it runs. */
    private void transpose(SymmetricDoubles dest, SymmetricDoubles source) {
        shmem.barrierAll(); // only keeps the wait for a slower PE's FFTs out of the measurement
        long start = System.nanoTime();
        if (onGpu.length == 0) {
            shmem.world().alltoall(dest, source, block);
        } else {
            onGpu[0].copyFrom(source);
            shmem.world().alltoall(onGpu[1], onGpu[0], block);
            dest.copyFrom(onGpu[1]);
        }
        transposeNanos += System.nanoTime() - start;
    }

    private static double[] damping(int n, int t) {
        double[] factors = new double[n];
        for (int i = 0; i < n; i++) {
            double frequency = i < n / 2 ? i : i - n;
            factors[i] = Math.exp(-4 * Math.PI * Math.PI * ALPHA * t * frequency * frequency);
        }
        return factors;
    }

    private double[] checksum() {
        double re = 0, im = 0;
        for (int j = 1; j <= 1024; j++) {
            int z = 5 * j % nz - firstZ;
            if (z >= 0 && z < myPlanes) {
                int at = (z * ny + 3 * j % ny) * nx * 2 + j % nx;
                re += space.get(at);
                im += space.get(at + nx);
            }
        }
        sums.set(0, re);
        sums.set(1, im);
        shmem.world().reduce(Op.SUM, sums, sums, 2);
        double points = (double) nx * ny * nz;
        return new double[] {sums.get(0) / points, sums.get(1) / points};
    }

    /** Where the rows of each sheet are in a symmetric array. */
    private static final class Rows {
        final DoubleBuffer data;
        final int sheetStep;
        final int[] starts; // in sheet 0, of each row's real parts and its imaginary parts in turn

        /** Row k of sheet s is the array's row {@code s * rowsApart + place(k)}. */
        Rows(SymmetricDoubles array, int n, int width, int rowsApart, IntUnaryOperator place) {
            data = array.segment().asByteBuffer().order(ByteOrder.nativeOrder()).asDoubleBuffer();
            sheetStep = rowsApart * 2 * width;
            starts = new int[2 * n];
            for (int i = 0; i < 2 * n; i++) {
                starts[i] = (2 * place.applyAsInt(i / 2) + i % 2) * width;
            }
        }
    }

    /**
     * Rows in Java arrays, on which it does a radix-2 FFT down every column at once. Each inner loop is a small method
     * that runs along whole rows with one index: the JIT compiles that within milliseconds, and into vector
     * instructions.
     */
    private static final class Sheet {
        /**
         * With its 16-byte header, a row then fills whole cache lines, so vectors can be aligned in all rows at once.
         */
        private static final int PADDING = 6;

        private final int n, width;
        private final double[] cos, sin;
        private final double[][] output; // each row's real parts and its imaginary parts in turn
        private final double[][] input; // the same arrays, with the rows in bit-reversed order

        Sheet(int n, int width) {
            this.n = n;
            this.width = width;
            cos = new double[n];
            sin = new double[n];
            output = new double[2 * n][width + PADDING];
            input = new double[2 * n][];
            for (int k = 0; k < n; k++) {
                cos[k] = Math.cos(2 * Math.PI * k / n);
                sin[k] = Math.sin(2 * Math.PI * k / n);
                int reversed = Integer.reverse(k) >>> (Integer.numberOfLeadingZeros(n) + 1);
                System.arraycopy(output, 2 * reversed, input, 2 * k, 2);
            }
        }

        void load(Rows rows, int sheet) {
            for (int i = 0; i < input.length; i++) {
                rows.data.get(sheet * rows.sheetStep + rows.starts[i], input[i], 0, width);
            }
        }

        void store(Rows rows, int sheet) {
            for (int i = 0; i < output.length; i++) {
                rows.data.put(sheet * rows.sheetStep + rows.starts[i], output[i], 0, width);
            }
        }

        void loadTransposed(Sheet source) {
            for (int i = 0; i < width; i += 4) {
                copyFourRows(source.output, i, 0);
                copyFourRows(source.output, i, 1);
            }
        }

        /** Copies the real parts (0) or the imaginary parts (1) of the rows from i on, into the columns from i on. */
        private void copyFourRows(double[][] from, int i, int part) {
            double[] a = from[2 * i + part], b = from[2 * i + 2 + part];
            double[] c = from[2 * i + 4 + part], d = from[2 * i + 6 + part];
            for (int k = 0; k < n; k++) {
                double[] row = input[2 * k + part];
                row[i] = a[k];
                row[i + 1] = b[k];
                row[i + 2] = c[k];
                row[i + 3] = d[k];
            }
        }

        /** Multiplies what was loaded. */
        void scale(double forAll, double[] forRow, double[] forColumn) {
            for (int k = 0; k < n; k++) {
                scaleRow(input[2 * k], input[2 * k + 1], forAll * forRow[k], forColumn);
            }
        }

        private static void scaleRow(double[] re, double[] im, double forRow, double[] forColumn) {
            for (int i = 0; i < forColumn.length; i++) {
                double factor = forRow * forColumn[i];
                re[i] *= factor;
                im[i] *= factor;
            }
        }

        /** Unscaled. It joins two transforms as soon as both are done, while their rows are still in the cache. */
        void transform(int sign) {
            for (int end = 2; end <= n; end += 2) {
                for (int half = 1; end % (2 * half) == 0; half *= 2) {
                    for (int k = 0, angle = 0; k < half; k++, angle += n / 2 / half) {
                        butterflies(end - 2 * half + k, end - half + k, cos[angle], sign * sin[angle]);
                    }
                }
            }
        }

        private void butterflies(int p, int q, double wr, double wi) {
            double[] pr = output[2 * p], pi = output[2 * p + 1], qr = output[2 * q], qi = output[2 * q + 1];
            for (int i = 0; i < width; i++) {
                double ar = pr[i], ai = pi[i], br = qr[i], bi = qi[i];
                double tr = wr * br - wi * bi, ti = wr * bi + wi * br;
                pr[i] = ar + tr;
                pi[i] = ai + ti;
                qr[i] = ar - tr;
                qi[i] = ai - ti;
            }
        }
    }
}
