package org.oshmem.tools.bench;

import java.lang.management.CompilationMXBean;
import java.lang.management.ManagementFactory;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import org.oshmem.Allocator;
import org.oshmem.Shmem;
import org.oshmem.ShmemException;
import org.oshmem.SymmetricDoubles;
import org.oshmem.runtime.Bytes;

/** What each PE of {@code oshmem bench} runs: the timing loop and the table. */
public final class BenchProgram {
    private static final double BATCH_NANOS = 10e6;
    private static final double SLOW_NANOS = 100e6;
    private static final double FIRST_WARM_UP_NANOS = 1500e6;
    private static final double WARM_UP_NANOS = 200e6;

    private static final int MAX_WARM_UPS = 10;

    private final Shmem shmem;
    private final BenchPlan plan;
    private final SymmetricDoubles vote;

    private BenchProgram(Shmem shmem, BenchPlan plan) {
        this.shmem = shmem;
        this.plan = plan;
        this.vote = shmem.mallocDoubles(1);
    }

    public static void main(String[] args) {
        Shmem.run(shmem -> new BenchProgram(shmem, BenchPlan.parse(args)).runCases());
    }

    private void runCases() {
        Allocator allocator = plan.device() ? shmem.device() : shmem;
        print(
                plan.csv()
                        ? "case,bytes,pes,ns_per_op"
                        : "%-18s %10s %4s %14s".formatted("case", "bytes", "PEs", "ns per op"));
        // PEs that share a core share its time for compiling, too.
        double pesPerCore =
                slowest(Math.ceilDiv(shmem.nPes(), Runtime.getRuntime().availableProcessors()));
        for (Case kind : plan.selected()) {
            double warmUp = FIRST_WARM_UP_NANOS;
            for (long bytes : kind.onlyBytes() == Case.EVERY_SIZE ? plan.sizes() : List.of(kind.onlyBytes())) {
                double nanos = measure(kind, allocator, bytes, kind.runsJava() ? warmUp * pesPerCore : 0);
                warmUp = WARM_UP_NANOS;
                print(
                        plan.csv()
                                ? String.format(Locale.ROOT, "%s,%d,%d,%.1f", kind.name(), bytes, shmem.nPes(), nanos)
                                : String.format(
                                        Locale.ROOT,
                                        "%-18s %10s %4d %,14.1f",
                                        kind.name(),
                                        Bytes.format(bytes),
                                        shmem.nPes(),
                                        nanos));
            }
        }
    }

    private void print(String line) {
        if (shmem.myPe() == 0) {
            System.out.println(line);
        }
    }

    /** The median time of one operation. */
    private double measure(Case kind, Allocator allocator, long bytes, double warmUp) {
        try (Buffers buffers = new Buffers(shmem, allocator, Math.max(1, bytes / Double.BYTES))) {
            Case.Row row = kind.open().apply(buffers);
            long iterations = 1;
            double nanos = 0;
            // A new size may take a new algorithm, so the warm-up goes on while any PE's JIT is still finishing code.
            long compiled = -1;
            for (int round = 0;
                    round < (kind.runsJava() ? MAX_WARM_UPS : 1) && slowest(compiled == compileMillis() ? 0 : 1) != 0;
                    round++) {
                compiled = compileMillis();
                for (double spent = 0;
                        spent < (round == 0 ? warmUp : WARM_UP_NANOS) || nanos < BATCH_NANOS;
                        spent += nanos) {
                    nanos = batch(row, buffers, iterations);
                    iterations *= nanos < BATCH_NANOS ? 2 : 1;
                }
            }
            double[] times = new double[nanos > SLOW_NANOS ? 3 : 7];
            for (int i = 0; i < times.length; i++) {
                times[i] = batch(row, buffers, iterations) / (double) iterations / kind.operationsPerIteration();
            }
            if (slowest(row.isRight() ? 0 : 1) != 0) {
                throw new ShmemException(kind.name() + ": WRONG RESULT at " + bytes + " bytes");
            }
            Arrays.sort(times);
            return times[times.length / 2];
        }
    }

    /** In steps of 16 ms, so that a stray small method does not count. */
    private static long compileMillis() {
        CompilationMXBean jit = ManagementFactory.getCompilationMXBean();
        return jit == null || !jit.isCompilationTimeMonitoringSupported() ? 0 : jit.getTotalCompilationTime() / 16;
    }

    private double batch(Case.Row row, Buffers buffers, long iterations) {
        shmem.barrierAll();
        long start = System.nanoTime();
        row.run(iterations);
        long elapsed = row.nanosOfRun(System.nanoTime() - start);
        buffers.done += iterations;
        shmem.barrierAll();
        return slowest((double) elapsed);
    }

    /** The largest of the PEs' values. */
    private double slowest(double mine) {
        vote.set(0, mine);
        shmem.barrierAll();
        double max = mine;
        for (int pe = 0; pe < shmem.nPes(); pe++) {
            max = Math.max(max, shmem.g(vote, 0, pe));
        }
        shmem.barrierAll();
        return max;
    }
}
