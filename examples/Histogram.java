import java.util.List;
import java.util.Locale;
import java.util.SplittableRandom;
import org.oshmem.Aggregator;
import org.oshmem.Op;
import org.oshmem.Shmem;
import org.oshmem.SymmetricLongs;

/**
 * Counts every PE's samples in bins that are distributed over the PEs. As a check, each also counts its own samples,
 * and a reduction adds those up.
 *
 * <pre>oshmem run -n 4 Histogram.java [SAMPLES_ON_A_PE] [--aggregate]</pre>
 */
public final class Histogram {
    private static final int BINS_ON_A_PE = 1 << 14;
    private static final int ROUNDS = 6;

    private Histogram() {}

    public static void main(String[] args) {
        boolean aggregates = List.of(args).contains("--aggregate");
        int count = args.length > (aggregates ? 1 : 0) ? Integer.parseInt(args[0]) : 4_000_000;
        Shmem.run(shmem -> {
            int[] samples = new SplittableRandom(shmem.myPe())
                    .ints(count, 0, shmem.nPes() * BINS_ON_A_PE)
                    .toArray();
            SymmetricLongs bins = shmem.mallocLongs(BINS_ON_A_PE);
            double best = Double.MAX_VALUE;
            for (int round = 0; round < ROUNDS; round++) {
                bins.fill(0);
                shmem.barrierAll();
                long start = System.nanoTime();
                if (aggregates) {
                    countInBatches(shmem, samples, bins);
                } else {
                    countByAtomics(shmem, samples, bins);
                }
                shmem.barrierAll();
                best = Math.min(best, (System.nanoTime() - start) / 1e9);
            }
            check(shmem, samples, bins);
            if (shmem.myPe() == 0) {
                IO.println(String.format(Locale.ROOT, "right; %.6f s for the counting", best));
            }
        });
    }

    private static void countByAtomics(Shmem shmem, int[] samples, SymmetricLongs bins) {
        for (int sample : samples) {
            shmem.atomicInc(bins, sample % BINS_ON_A_PE, sample / BINS_ON_A_PE);
        }
    }

    private static void countInBatches(Shmem shmem, int[] samples, SymmetricLongs bins) {
        try (Aggregator batches = shmem.world().aggregator(1)) {
            for (int i = 0; batches.advance(i == samples.length); ) {
                while (i < samples.length && batches.push(samples[i] % BINS_ON_A_PE, samples[i] / BINS_ON_A_PE)) {
                    i++;
                }
                while (batches.pull()) {
                    bins.set(batches.item(0), bins.get(batches.item(0)) + 1);
                }
            }
        }
    }

    private static void check(Shmem shmem, int[] samples, SymmetricLongs bins) {
        SymmetricLongs own = shmem.mallocLongs((long) shmem.nPes() * BINS_ON_A_PE);
        SymmetricLongs expected = shmem.mallocLongs(BINS_ON_A_PE);
        for (int sample : samples) {
            own.set(sample, own.get(sample) + 1);
        }
        shmem.world().reduceScatter(Op.SUM, expected, own, BINS_ON_A_PE);
        if (bins.segment().mismatch(expected.segment()) >= 0) {
            throw new IllegalStateException("the bins of PE " + shmem.myPe() + " are wrong");
        }
        shmem.barrierAll();
    }
}
