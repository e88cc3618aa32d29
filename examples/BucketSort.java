import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.oshmem.Op;
import org.oshmem.Shmem;
import org.oshmem.SymmetricInts;
import org.oshmem.SymmetricLongs;

/**
 * The bucket sort of the ISx benchmark. Each PE owns a range of keys. It reserves room on each owner with a fetch-add and
 * puts its keys there, or leaves both to {@code alltoallv}; then it counts the keys that it received.
 *
 * <pre>oshmem run -n 4 BucketSort.java [KEYS_ON_A_PE] [--alltoallv]</pre>
 */
public final class BucketSort {
    private static final int RANGE_OF_A_PE = 1 << 16;
    private static final int ROUNDS = 8;

    private final Shmem shmem;
    private final int[] keys;
    private final long[] counts;
    private final SymmetricInts outbox, inbox;
    private final SymmetricLongs filled;

    public static void main(String[] args) {
        boolean collective = List.of(args).contains("--alltoallv");
        int count = args.length > (collective ? 1 : 0) ? Integer.parseInt(args[0]) : 1 << 22;
        Shmem.run(shmem -> new BucketSort(shmem, count).run(collective));
    }

    private BucketSort(Shmem shmem, int count) {
        this.shmem = shmem;
        this.keys = new SplittableRandom(shmem.myPe())
                .ints(count, 0, shmem.nPes() * RANGE_OF_A_PE)
                .toArray();
        this.counts = new long[shmem.nPes()];
        this.outbox = shmem.mallocInts(count);
        this.inbox = shmem.mallocInts(count + count / 8 + 1000L); // the keys are uniform, so a small margin is enough
        this.filled = shmem.mallocLongs(1);
    }

    private void run(boolean collective) {
        double bestExchange = Double.MAX_VALUE, bestTotal = Double.MAX_VALUE;
        for (int round = 0; round < ROUNDS; round++) {
            filled.set(0, 0);
            shmem.barrierAll();
            long start = System.nanoTime();
            fillOutbox();
            shmem.barrierAll();
            long sending = System.nanoTime();
            long received = collective ? exchangeCollectively() : exchangeByPuts();
            bestExchange = Math.min(bestExchange, (System.nanoTime() - sending) / 1e9);
            int[] occurrences = countKeys(received);
            bestTotal = Math.min(bestTotal, (System.nanoTime() - start) / 1e9);
            check(occurrences);
        }
        if (shmem.myPe() == 0) {
            IO.println(String.format(
                    Locale.ROOT, "right; %.6f s for the exchange; %.6f s in all", bestExchange, bestTotal));
        }
    }

    private void fillOutbox() {
        Arrays.fill(counts, 0);
        for (int key : keys) {
            counts[key / RANGE_OF_A_PE]++;
        }
        long[] next = new long[counts.length];
        for (int pe = 1; pe < next.length; pe++) {
            next[pe] = next[pe - 1] + counts[pe - 1];
        }
        for (int key : keys) {
            outbox.set(next[key / RANGE_OF_A_PE]++, key);
        }
    }

    private long exchangeByPuts() {
        long from = 0;
        for (int pe = 0; pe < counts.length; from += counts[pe++]) {
            shmem.put(inbox, shmem.atomicFetchAdd(filled, 0, counts[pe], pe), outbox, from, counts[pe], pe);
        }
        shmem.barrierAll();
        return filled.get(0);
    }

    private long exchangeCollectively() {
        long[] received = new long[counts.length];
        shmem.world().alltoallv(inbox, received, outbox, counts);
        return LongStream.of(received).sum();
    }

    /** A counting sort: the counts describe the sorted sequence. A key outside this PE's range would throw. */
    private int[] countKeys(long received) {
        int[] occurrences = new int[RANGE_OF_A_PE];
        int first = shmem.myPe() * RANGE_OF_A_PE;
        for (long i = 0; i < received; i++) {
            occurrences[inbox.get(i) - first]++;
        }
        return occurrences;
    }

    /** Checks that the keys' number, sum and sum of squares, added up over all PEs, have not changed. */
    private void check(int[] occurrences) {
        long first = (long) shmem.myPe() * RANGE_OF_A_PE;
        long before = IntStream.of(keys)
                .asLongStream()
                .map(key -> 1 + key + key * key)
                .sum();
        long after = LongStream.range(first, first + RANGE_OF_A_PE)
                .map(key -> (1 + key + key * key) * occurrences[(int) (key - first)])
                .sum();
        filled.set(0, before - after);
        shmem.world().reduce(Op.SUM, filled, filled, 1);
        if (filled.get(0) != 0) {
            throw new IllegalStateException("keys were lost or changed");
        }
    }
}
