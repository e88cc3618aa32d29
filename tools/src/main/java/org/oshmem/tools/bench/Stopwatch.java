package org.oshmem.tools.bench;

import java.lang.management.CompilationMXBean;
import java.lang.management.ManagementFactory;
import org.oshmem.Shmem;
import org.oshmem.ShmemException;
import org.oshmem.SymmetricDoubles;
import org.oshmem.runtime.util.CpuLists;

/** Times batches of iterations. Every PE gets the slowest PE's time, so all of them make the same decisions. */
final class Stopwatch {
    private static final int MAX_WARM_UPS = 10;
    private static final double MAX_EXTRA_NANOS = 2e9;

    /** Scales the warm-up: PEs that share a core also share it for JIT compilation. */
    final double pesPerCore;

    private final Shmem shmem;
    private final SymmetricDoubles ownValue;

    /** A row being timed, with its current number of iterations per batch. */
    final class Timed {
        private final Case.Row row;
        private final Buffers buffers;
        private final double batchNanos;
        private long iterations = 1;
        private double nanos;

        Timed(Case.Row row, Buffers buffers, double batchNanos) {
            this.row = row;
            this.buffers = buffers;
            this.batchNanos = batchNanos;
        }

        /**
         * Runs for at least {@code least} nanoseconds, doubling the iterations until a batch takes {@code batchNanos}.
         */
        void runFor(double least) {
            double spent = 0;
            do {
                nanos = batch();
                spent += nanos;
                iterations *= nanos < batchNanos ? 2 : 1;
            } while (spent < least || nanos < batchNanos);
        }

        /** Warms up for as long as any PE's JIT is still compiling, since a new size may select a new algorithm. */
        void warmUp(double firstNanos, double laterNanos) {
            long compiled = -1;
            for (int round = 0; round < MAX_WARM_UPS && maxOverPes(compiled == compileMillis() ? 0 : 1) != 0; round++) {
                compiled = compileMillis();
                runFor(round == 0 ? firstNanos : laterNanos);
            }
        }

        /**
         * Warms up by number of calls. For rows that run in a kernel, where the only Java code is a proxy that may
         * serve them.
         */
        void warmUpByCalls() {
            runFor(0);
            for (double spent = 0; buffers.done < row.leastWarmUpCalls() && spent < MAX_EXTRA_NANOS; spent += nanos) {
                runFor(0);
            }
        }

        double lastBatchNanos() {
            return nanos;
        }

        double nanosPerIteration() {
            return batch() / (double) iterations;
        }

        private double batch() {
            shmem.barrierAll();
            long start = System.nanoTime();
            row.run(iterations);
            long elapsed = row.nanosOfRun(System.nanoTime() - start);
            buffers.done += iterations;
            shmem.barrierAll();
            return maxOverPes((double) elapsed);
        }

        void verify(String what) {
            if (maxOverPes(row.isRight() ? 0 : 1) != 0) {
                throw new ShmemException(what + ": WRONG RESULT at " + buffers.words * Double.BYTES + " bytes");
            }
        }
    }

    Stopwatch(Shmem shmem) {
        this.shmem = shmem;
        this.ownValue = shmem.mallocDoubles(1);
        this.pesPerCore = maxOverPes(Math.ceilDiv(
                shmem.nPes(),
                Math.max(
                        Runtime.getRuntime().availableProcessors(),
                        CpuLists.ofThisProcess().cardinality())));
    }

    /** About how long a barrier takes: the best of a few tries. Collective. */
    double barrierNanos() {
        int inARow = 4;
        long least = Long.MAX_VALUE;
        for (int tries = 0; tries < 5; tries++) {
            long start = System.nanoTime();
            for (int i = 0; i < inARow; i++) {
                shmem.barrierAll();
            }
            least = Math.min(least, System.nanoTime() - start);
        }
        return maxOverPes((double) least / inARow);
    }

    /** The JIT's total compile time in units of 16 ms, so that compiling one small method rarely changes it. */
    private static long compileMillis() {
        CompilationMXBean jit = ManagementFactory.getCompilationMXBean();
        return jit == null || !jit.isCompilationTimeMonitoringSupported() ? 0 : jit.getTotalCompilationTime() / 16;
    }

    /** The largest of the PEs' values. */
    private double maxOverPes(double mine) {
        ownValue.set(0, mine);
        shmem.barrierAll();
        double max = mine;
        for (int pe = 0; pe < shmem.nPes(); pe++) {
            max = Math.max(max, shmem.g(ownValue, 0, pe));
        }
        shmem.barrierAll();
        return max;
    }
}
