package org.oshmem.testkit;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.oshmem.Shmem;
import org.oshmem.Span;
import org.oshmem.SymmetricDoubles;
import org.oshmem.SymmetricFloats;
import org.oshmem.SymmetricInts;
import org.oshmem.SymmetricLongs;

/** What a transport's atomics must do. */
final class AtomicChecks {
    private static final List<String> NAMES = List.of(
            "fetch",
            "swap",
            "compare-swap",
            "fetch-inc",
            "fetch-add",
            "fetch-and",
            "fetch-or",
            "fetch-xor",
            "set",
            "inc",
            "add",
            "and",
            "or",
            "xor");

    private AtomicChecks() {}

    /** Every operation at both widths, on a word that only this PE uses. */
    static void matchTheModel(Shmem shmem, long seed) {
        int peer = (shmem.myPe() + 1) % shmem.nPes();
        SymmetricLongs longs = shmem.mallocLongs(3);
        SymmetricInts ints = shmem.mallocInts(3);
        Random random = new Random(seed + peer);
        long model = 0;
        for (int step = 0; step < 500; step++) {
            long old = model, v = random.nextLong(), guess = random.nextBoolean() ? old : ~old;
            int w = (int) v;
            long wide = old;
            int narrow = (int) old;
            int operation = random.nextInt(14);
            switch (operation) {
                case 0 -> {
                    wide = shmem.atomicFetch(longs, 1, peer);
                    narrow = shmem.atomicFetch(ints, 1, peer);
                }
                case 1 -> {
                    wide = shmem.atomicSwap(longs, 1, v, peer);
                    narrow = shmem.atomicSwap(ints, 1, w, peer);
                    model = v;
                }
                case 2 -> {
                    wide = shmem.atomicCompareSwap(longs, 1, guess, v, peer);
                    narrow = shmem.atomicCompareSwap(ints, 1, (int) guess, w, peer);
                    model = guess == old ? v : old;
                }
                case 3 -> {
                    wide = shmem.atomicFetchInc(longs, 1, peer);
                    narrow = shmem.atomicFetchInc(ints, 1, peer);
                    model++;
                }
                case 4 -> {
                    wide = shmem.atomicFetchAdd(longs, 1, v, peer);
                    narrow = shmem.atomicFetchAdd(ints, 1, w, peer);
                    model += v;
                }
                case 5 -> {
                    wide = shmem.atomicFetchAnd(longs, 1, v, peer);
                    narrow = shmem.atomicFetchAnd(ints, 1, w, peer);
                    model &= v;
                }
                case 6 -> {
                    wide = shmem.atomicFetchOr(longs, 1, v, peer);
                    narrow = shmem.atomicFetchOr(ints, 1, w, peer);
                    model |= v;
                }
                case 7 -> {
                    wide = shmem.atomicFetchXor(longs, 1, v, peer);
                    narrow = shmem.atomicFetchXor(ints, 1, w, peer);
                    model ^= v;
                }
                case 8 -> {
                    shmem.atomicSet(longs, 1, v, peer);
                    shmem.atomicSet(ints, 1, w, peer);
                    model = v;
                }
                case 9 -> {
                    shmem.atomicInc(longs, 1, peer);
                    shmem.atomicInc(ints, 1, peer);
                    model++;
                }
                case 10 -> {
                    shmem.atomicAdd(longs, 1, v, peer);
                    shmem.atomicAdd(ints, 1, w, peer);
                    model += v;
                }
                case 11 -> {
                    shmem.atomicAnd(longs, 1, v, peer);
                    shmem.atomicAnd(ints, 1, w, peer);
                    model &= v;
                }
                case 12 -> {
                    shmem.atomicOr(longs, 1, v, peer);
                    shmem.atomicOr(ints, 1, w, peer);
                    model |= v;
                }
                default -> {
                    shmem.atomicXor(longs, 1, v, peer);
                    shmem.atomicXor(ints, 1, w, peer);
                    model ^= v;
                }
            }

            shmem.quiet();
            String name = NAMES.get(operation);
            assertEquals(old, wide, "what a 64-bit " + name + " returned");
            assertEquals((int) old, narrow, "what a 32-bit " + name + " returned");
            assertEquals(model, shmem.g(longs, 1, peer), "the word after a 64-bit " + name);
            assertEquals((int) model, shmem.g(ints, 1, peer), "the word after a 32-bit " + name);
        }
        shmem.barrierAll();
        assertEquals(0, longs.get(0) | longs.get(2) | ints.get(0) | ints.get(2), "the neighbours of an atomic's word");
    }

    static void keepFloatingBits(Shmem shmem) {
        int peer = (shmem.myPe() + 1) % shmem.nPes();
        SymmetricDoubles doubles = shmem.mallocDoubles(1);
        SymmetricFloats floats = shmem.mallocFloats(1);
        shmem.atomicSet(doubles, 0, -0.1, peer);
        shmem.atomicSet(floats, 0, -0.1f, peer);
        shmem.quiet();
        assertEquals(-0.1, shmem.atomicSwap(doubles, 0, 2.5, peer), "a swapped double");
        assertEquals(-0.1f, shmem.atomicSwap(floats, 0, 2.5f, peer), "a swapped float");
        assertEquals(2.5, shmem.atomicFetch(doubles, 0, peer), "a fetched double");
        assertEquals(2.5f, shmem.atomicFetch(floats, 0, peer), "a fetched float");
        double[] wide = new double[2];
        float[] narrow = new float[2];
        shmem.atomicSwapNbi(Span.of(wide), doubles, 0, -3.5, peer);
        shmem.atomicSwapNbi(Span.of(narrow), floats, 0, -3.5f, peer);
        shmem.quiet();
        shmem.atomicFetchNbi(Span.of(wide).slice(1, 1), doubles, 0, peer);
        shmem.atomicFetchNbi(Span.of(narrow).slice(1, 1), floats, 0, peer);
        shmem.quiet();
        assertArrayEquals(new double[] {2.5, -3.5}, wide, "doubles fetched without blocking");
        assertArrayEquals(new float[] {2.5f, -3.5f}, narrow, "floats fetched without blocking");
    }

    /** All PEs draw from one counter, its owner among them. */
    static Shmem.Program giveEachTicketOnce() {
        Set<Long> tickets = ConcurrentHashMap.newKeySet();
        return shmem -> {
            SymmetricLongs counter = shmem.mallocLongs(1);
            for (int i = OrderingChecks.turns(shmem, 20_000, 3000); i > 0; i--) {
                long ticket = shmem.atomicFetchInc(counter, 0, 0);
                assertTrue(tickets.add(ticket), () -> "two atomic increments both returned " + ticket);
            }
        };
    }
}
