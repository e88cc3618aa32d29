import java.util.Arrays;
import java.util.BitSet;
import java.util.Locale;
import org.oshmem.MessageGroup;
import org.oshmem.Op;
import org.oshmem.Shmem;
import org.oshmem.Span;
import org.oshmem.SymmetricDoubles;
import org.oshmem.SymmetricInts;
import org.oshmem.Team;

/**
 * Solves A x = b by conjugate gradients, for a sparse matrix in compressed rows (CSR). Each PE owns a range of rows,
 * and the same range of each vector. An iteration fetches the <em>ghosts</em>, which are the elements of other PEs that
 * this PE's rows refer to, and sums two dot products over the PEs. The check is that it finds the x from which b was
 * made.
 *
 * <pre>oshmem run -n 4 ConjugateGradient.java [ROWS]</pre>
 */
public final class ConjugateGradient {
    private static final double TOLERANCE = 1e-8; // of the residual, as a share of b
    private static final int MAX_ITERATIONS = 10_000;

    private final Team world;
    private final Matrix a;
    private final double[] x, r, q;
    private final double[] p; // this PE's elements, and then its ghosts
    private final SymmetricDoubles sum;

    public static void main(String[] args) {
        int size = args.length > 0 ? Integer.parseInt(args[0]) : 1_000_000;
        Shmem.run(shmem -> {
            Matrix a = new Matrix(size, shmem.myPe(), shmem.nPes());
            ConjugateGradient solver = new ConjugateGradient(shmem, a);
            shmem.barrierAll();
            long start = System.nanoTime();
            int iterations = solver.solve(new Halo(shmem, a));
            double seconds = (System.nanoTime() - start) / 1e9;
            solver.check();
            if (shmem.myPe() == 0) {
                IO.println(String.format(Locale.ROOT, "right; %.6f s for %d iterations", seconds, iterations));
            }
        });
    }

    /** Starts from x = 0, where the residual r is b. */
    private ConjugateGradient(Shmem shmem, Matrix a) {
        this.world = shmem.world();
        this.a = a;
        x = new double[a.rows];
        q = new double[a.rows];
        p = new double[a.rows + a.ghosts.length];
        sum = shmem.mallocDoubles(1);
        for (int i = 0; i < p.length; i++) {
            p[i] = solution(i < a.rows ? a.first + i : a.ghosts[i - a.rows]);
        }
        multiply();
        r = q.clone();
    }

    private static double solution(int row) {
        return 1 + row % 7 + Math.sin(row * 1e-4);
    }

    /** Each long loop is a method of its own, which the JIT compiles quickly and apart from the library's calls. */
    private int solve(Halo halo) {
        System.arraycopy(r, 0, p, 0, a.rows);
        double rr = sumOverPes(advance(0)), goal = rr * TOLERANCE * TOLERANCE;
        int iterations = 0;
        for (; rr > goal && iterations < MAX_ITERATIONS; iterations++) {
            halo.fetchGhosts(p);
            double alpha = rr / sumOverPes(multiply());
            double before = rr;
            rr = sumOverPes(advance(alpha));
            turn(rr / before);
        }
        return iterations;
    }

    private double sumOverPes(double value) {
        sum.set(0, value);
        world.reduce(Op.SUM, sum, sum, 1);
        return sum.get(0);
    }

    /** q = A p. Returns this PE's part of p . q. */
    private double multiply() {
        int[] starts = a.starts, columns = a.columns;
        double[] values = a.values;
        double pq = 0;
        for (int i = 0; i < a.rows; i++) {
            double product = 0;
            for (int k = starts[i], end = starts[i + 1]; k < end; k++) {
                product += values[k] * p[columns[k]];
            }
            q[i] = product;
            pq += p[i] * product;
        }
        return pq;
    }

    /** x += alpha p, and r -= alpha q. Returns this PE's part of r . r. */
    private double advance(double alpha) {
        double rr = 0;
        for (int i = 0; i < a.rows; i++) {
            double residual = r[i] - alpha * q[i];
            x[i] += alpha * p[i];
            r[i] = residual;
            rr += residual * residual;
        }
        return rr;
    }

    /** p = r + beta p. */
    private void turn(double beta) {
        for (int i = 0; i < a.rows; i++) {
            p[i] = r[i] + beta * p[i];
        }
    }

    private void check() {
        int wrong = 0;
        for (int i = 0; i < a.rows; i++) {
            wrong += Math.abs(x[i] - solution(a.first + i)) < 1e-3 ? 0 : 1;
        }
        if (sumOverPes(wrong) > 0) {
            throw new IllegalStateException("the solution is wrong");
        }
    }

    /** Who needs which elements of a vector. It follows from the columns alone, so it suits any sparse matrix. */
    private static final class Halo {
        private final Team world;
        private final Matrix a;
        private final int[] ghostStarts, wantedStarts; // where each PE's part begins
        private final int[] wanted; // this PE's rows that others have as ghosts, PE by PE
        private final double[] outbox;

        Halo(Shmem shmem, Matrix a) {
            this.world = shmem.world();
            this.a = a;
            int n = world.nPes();
            SymmetricInts fromEach = shmem.mallocInts(n), toEach = shmem.mallocInts(n);
            int[] counts = new int[n];
            for (int ghost : a.ghosts) {
                counts[ghost / a.rowsOnAPe]++;
            }
            fromEach.copyFrom(Span.of(counts));
            world.alltoall(toEach, fromEach, 1);
            ghostStarts = startsOf(counts);
            wantedStarts = startsOf(toEach.toArray());
            wanted = new int[wantedStarts[n]];
            outbox = new double[wanted.length];
            exchange(Span.of(wanted), wantedStarts, Span.of(a.ghosts), ghostStarts);
        }

        private static int[] startsOf(int[] counts) {
            int[] starts = new int[counts.length + 1];
            for (int pe = 0; pe < counts.length; pe++) {
                starts[pe + 1] = starts[pe] + counts[pe];
            }
            return starts;
        }

        void fetchGhosts(double[] vector) {
            pack(vector);
            exchange(Span.of(vector).slice(a.rows, a.ghosts.length), ghostStarts, Span.of(outbox), wantedStarts);
        }

        private void pack(double[] vector) {
            for (int i = 0; i < wanted.length; i++) {
                outbox[i] = vector[wanted[i] - a.first];
            }
        }

        private <T> void exchange(Span<T> dest, int[] destStarts, Span<T> source, int[] sourceStarts) {
            MessageGroup messages = world.exchange();
            for (int pe = 0; pe < world.nPes(); pe++) {
                if (destStarts[pe + 1] > destStarts[pe]) {
                    messages.recv(dest.slice(destStarts[pe], destStarts[pe + 1] - destStarts[pe]), pe);
                }
                if (sourceStarts[pe + 1] > sourceStarts[pe]) {
                    messages.send(source.slice(sourceStarts[pe], sourceStarts[pe + 1] - sourceStarts[pe]), pe);
                }
            }
            messages.run();
        }
    }

    /**
     * One PE's rows of the Laplacian of a random graph, with a little added to the diagonal to make it positive
     * definite. Each vertex has links to some later ones, mostly near it, as in a mesh that was numbered for locality.
     */
    private static final class Matrix {
        private static final int LINKS = 5; // so that a row has 11 entries on average
        private static final int REACH_BITS = 14;
        private static final double SHIFT = 0.01;

        final int rowsOnAPe, first, rows;
        final int[] starts; // row i is the entries from starts[i] up to starts[i + 1]
        final int[] columns; // an index into this PE's elements and then its ghosts
        final double[] values;
        final int[] ghosts; // their rows in the whole matrix, ascending

        private interface LinkVisitor {
            void visit(int myRow, int column, double weight);
        }

        Matrix(int size, int me, int pes) {
            rowsOnAPe = Math.ceilDiv(size, pes);
            first = Math.min(me * rowsOnAPe, size);
            rows = Math.min(rowsOnAPe, size - first);
            int[] links = new int[rows];
            forEachLink(size, (row, _, _) -> links[row]++);
            starts = new int[rows + 1];
            for (int i = 0; i < rows; i++) {
                starts[i + 1] = starts[i] + 1 + links[i];
            }
            columns = new int[starts[rows]];
            values = new double[starts[rows]];
            for (int i = 0; i < rows; i++) {
                columns[starts[i]] = first + i;
                values[starts[i]] = SHIFT;
            }
            forEachLink(size, (row, column, weight) -> {
                int at = starts[row + 1] - links[row]--;
                columns[at] = column;
                values[at] = -weight;
                values[starts[row]] += weight;
            });
            ghosts = findGhosts();
            for (int k = 0; k < columns.length; k++) {
                columns[k] = isMine(columns[k]) ? columns[k] - first : rows + Arrays.binarySearch(ghosts, columns[k]);
            }
        }

        private int[] findGhosts() {
            BitSet used = new BitSet();
            for (int column : columns) {
                used.set(column);
            }
            used.clear(first, first + rows);
            return used.stream().toArray();
        }

        private boolean isMine(int row) {
            return row >= first && row < first + rows;
        }

        /** Visits each link from each of its ends that is this PE's. */
        private void forEachLink(int size, LinkVisitor visitor) {
            for (int from = Math.max(0, first - (1 << REACH_BITS)); from < first + rows; from++) {
                for (int link = 0; link < LINKS; link++) {
                    long bits = random((long) from * LINKS + link);
                    int reach = 2 << ((bits >>> 48) % REACH_BITS);
                    int to = from + 1 + (int) (bits & (reach - 1));
                    double weight = 0.5 + (bits >>> 24 & 0xFFFF) * 0x1p-16;
                    if (to < size && isMine(from)) {
                        visitor.visit(from - first, to, weight);
                    }
                    if (isMine(to)) {
                        visitor.visit(to - first, from, weight);
                    }
                }
            }
        }

        /** SplitMix64's output function. */
        private static long random(long i) {
            long x = (i + 1) * 0x9E3779B97F4A7C15L;
            x = (x ^ x >>> 30) * 0xBF58476D1CE4E5B9L;
            x = (x ^ x >>> 27) * 0x94D049BB133111EBL;
            return x ^ x >>> 31;
        }
    }
}
