package org.oshmem.tools.model;

import java.nio.file.Path;
import java.util.function.IntPredicate;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;
import org.oshmem.Cmp;
import org.oshmem.Shmem;
import org.oshmem.ShmemException;
import org.oshmem.SymmetricLongs;
import org.oshmem.runtime.Placement;
import org.oshmem.runtime.mca.ModelParams;
import org.oshmem.tools.bench.WholeFile;

/** The program that each PE of {@code oshmem tune --fit} runs. PE 0 measures each level of the model with one partner. */
public final class FitProgram {
    private static final int ROUNDS = 9;
    private static final double BATCH_NANOS = 20e6;
    private static final int WARM_UP_ROUNDS = 10;
    private static final int BURST = 256;
    private static final long MIN_WORDS = 1 << 10;
    private static final long MAX_WORDS = 1 << 20;

    /** A large put must take this many round trips, so that the latency hardly counts. */
    private static final int ROUND_TRIPS_IN_A_PUT = 20;

    private static final double MIN_PUT_NANOS = 1e6;

    private static final long END = Long.MAX_VALUE;

    private final Shmem shmem;
    private final SymmetricLongs ball;
    private final SymmetricLongs dest;
    private final SymmetricLongs source;
    private final StringBuilder text =
            new StringBuilder("# Fitted by oshmem tune --fit. Give it to tune --simulate with --tune.\n");
    private long served;

    private FitProgram(Shmem shmem) {
        this.shmem = shmem;
        this.ball = shmem.mallocLongs(1);
        this.dest = shmem.mallocLongs(MAX_WORDS);
        this.source = shmem.mallocLongs(MAX_WORDS);
        source.fill(shmem.myPe() + 1);
    }

    public static void main(String[] args) {
        Shmem.run(shmem -> new FitProgram(shmem).fit(Path.of(args[0])));
    }

    private void fit(Path output) {
        if (shmem.myPe() == 0) {
            WholeFile.checkWritable(output);
        }
        int[] hosts = Placement.hostsOf(shmem.world());
        int[] racks = Placement.racksOf(shmem.world());
        fit(ModelParams.HOST, pe -> hosts[pe] == hosts[0]);
        fit(ModelParams.NETWORK, pe -> hosts[pe] != hosts[0] && racks[pe] == racks[0]);
        fit(ModelParams.RACKS, pe -> racks[pe] != racks[0]);
        if (shmem.myPe() == 0) {
            WholeFile.write(output, text.toString());
            System.out.print(text);
        }
    }

    private void fit(ModelParams level, IntPredicate isAtLevel) {
        int partner =
                IntStream.range(1, shmem.nPes()).filter(isAtLevel).findFirst().orElse(0);
        ball.set(0, 0);
        served = 0;
        shmem.barrierAll();
        if (partner == 0) {
            text.append("# ")
                    .append(level.level())
                    .append(": PE 0 has no partner at this level, so the defaults stay.\n");
        } else if (shmem.myPe() == 0) {
            measure(level, partner);
            shmem.p(ball, 0, END, partner);
        } else if (shmem.myPe() == partner) {
            returnBalls();
        }
        shmem.barrierAll();
        if (partner != 0 && shmem.myPe() == partner && dest.get(0) != 1) {
            throw new ShmemException("tune --fit: WRONG RESULT of a put");
        }
    }

    private void returnBalls() {
        for (long seen = 0; (seen = shmem.signalWaitUntil(ball, 0, Cmp.GT, seen)) != END; ) {
            shmem.p(ball, 0, seen, 0);
        }
    }

    /** A put and then a round trip, after which the data have arrived. */
    private void rally(int partner, int puts, long words) {
        for (int put = 0; put < puts; put++) {
            shmem.putNbi(dest, source, words, partner);
        }
        if (puts > 0) {
            shmem.fence();
        }
        shmem.p(ball, 0, ++served, partner);
        shmem.waitUntil(ball, 0, Cmp.EQ, served);
    }

    private void measure(ModelParams level, int partner) {
        double roundTrip = nanosOf(() -> rally(partner, 0, 0));
        double gap = Math.max(1, (nanosOf(() -> rally(partner, BURST, 1)) - roundTrip) / BURST);
        long words = MIN_WORDS;
        while (words < MAX_WORDS
                && nanosOnce(partner, words) < Math.max(MIN_PUT_NANOS, ROUND_TRIPS_IN_A_PUT * roundTrip)) {
            words *= 2;
        }
        long size = words;
        double perSecond =
                1e9 * Long.BYTES * (double) words / Math.max(1, nanosOf(() -> rally(partner, 1, size)) - roundTrip);
        shmem.quiet();
        String prefix = "shmem_base_";
        text.append(prefix + level.latency().name() + " = " + Math.max(1, Math.round(roundTrip / 2 - gap)) + "\n")
                .append(prefix + level.gap().name() + " = " + Math.round(gap) + "\n")
                .append(prefix + level.bandwidth().name() + " = " + Math.round(perSecond) + "\n");
    }

    private double nanosOnce(int partner, long words) {
        long start = System.nanoTime();
        rally(partner, 1, words);
        return (double) (System.nanoTime() - start);
    }

    /** The median of some batches' times for one step, after others that warm it up. */
    private static double nanosOf(Runnable step) {
        for (long start = System.nanoTime(); System.nanoTime() - start < WARM_UP_ROUNDS * BATCH_NANOS; ) {
            step.run();
        }
        return DoubleStream.generate(() -> batch(step)).limit(ROUNDS).sorted().toArray()[ROUNDS / 2];
    }

    private static double batch(Runnable step) {
        long start = System.nanoTime();
        long steps = 0;
        long elapsed;
        do {
            step.run();
            steps++;
            elapsed = System.nanoTime() - start;
        } while (elapsed < BATCH_NANOS);
        return (double) elapsed / (double) steps;
    }
}
