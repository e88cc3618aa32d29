import java.util.List;
import java.util.Locale;
import org.oshmem.Aggregator;
import org.oshmem.Shmem;
import org.oshmem.SymmetricLongs;

/**
 * Giga-updates a second: each PE xors random words into random places of a table that all PEs share. Doing so twice
 * restores the table, which is the check.
 *
 * <pre>oshmem run -n 4 Gups.java [LOG2_WORDS_ON_A_PE] [--aggregate]</pre>
 */
public final class Gups {
    private static final int ROUNDS = 6;

    private final Shmem shmem;
    private final SymmetricLongs table;
    private final long updates;

    public static void main(String[] args) {
        boolean aggregates = List.of(args).contains("--aggregate");
        int log = args.length > (aggregates ? 1 : 0) ? Integer.parseInt(args[0]) : 20;
        Shmem.run(shmem -> new Gups(shmem, 1L << log).run(aggregates));
    }

    private Gups(Shmem shmem, long words) {
        this.shmem = shmem;
        this.table = shmem.mallocLongs(words);
        this.updates = 4 * words;
    }

    private void run(boolean aggregates) {
        double best = Double.MAX_VALUE;
        for (int round = 1; round <= ROUNDS; round++) {
            shmem.barrierAll();
            long start = System.nanoTime();
            if (aggregates) {
                updateInBatches();
            } else {
                updateByAtomics();
            }
            shmem.barrierAll();
            best = Math.min(best, (System.nanoTime() - start) / 1e9);
            if (isZero() != (round % 2 == 0)) {
                throw new IllegalStateException("the table is wrong after round " + round);
            }
        }
        if (shmem.myPe() == 0) {
            IO.println(String.format(
                    Locale.ROOT,
                    "right; %.6f s for the updates; %.4f GUPS",
                    best,
                    (double) updates * shmem.nPes() / best / 1e9));
        }
    }

    private void updateByAtomics() {
        for (long i = 0; i < updates; i++) {
            long word = random(i);
            shmem.atomicXor(table, place(word), word, owner(word));
        }
    }

    private void updateInBatches() {
        long[] words = new long[1024];
        try (Aggregator batches = shmem.world().aggregator(1)) {
            for (long i = 0; batches.advance(i == updates); ) {
                while (i < updates && batches.push(random(i), owner(random(i)))) {
                    i++;
                }
                for (int count = words.length; count == words.length; ) {
                    for (count = 0; count < words.length && batches.pull(); count++) {
                        words[count] = batches.item(0);
                    }
                    apply(words, count);
                }
            }
        }
    }

    /** A separate, short loop lets the CPU overlap many cache misses. */
    private void apply(long[] words, int count) {
        for (int i = 0; i < count; i++) {
            table.set(place(words[i]), table.get(place(words[i])) ^ words[i]);
        }
    }

    private boolean isZero() {
        long bits = 0;
        for (long i = 0; i < table.length(); i++) {
            bits |= table.get(i);
        }
        return bits == 0;
    }

    /** SplitMix64's output function. */
    private long random(long i) {
        long x = (shmem.myPe() * updates + i + 1) * 0x9E3779B97F4A7C15L;
        x = (x ^ x >>> 30) * 0xBF58476D1CE4E5B9L;
        x = (x ^ x >>> 27) * 0x94D049BB133111EBL;
        return x ^ x >>> 31;
    }

    private int owner(long word) {
        return (int) (((word >>> 40) * shmem.nPes()) >>> 24);
    }

    private long place(long word) {
        return word & (table.length() - 1);
    }
}
