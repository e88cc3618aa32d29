package org.oshmem.testkit;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;

import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import org.oshmem.Context;
import org.oshmem.Op;
import org.oshmem.Shmem;
import org.oshmem.Span;
import org.oshmem.SymmetricLongs;
import org.oshmem.Team;
import org.oshmem.spi.Collective;
import org.oshmem.testkit.model.CollectiveOracle;
import org.oshmem.testkit.model.Reduction;
import org.oshmem.testkit.model.Step;

/** What the runtime builds on a transport: contexts, regions that come and go, messages and collectives. */
final class SharingChecks {
    private static final int THREADS = 3;
    private static final int TURNS = 60;

    private SharingChecks() {}

    /** Two threads share the default context, and one has its own. */
    static void threadsShareATransport(Shmem shmem) throws InterruptedException, ExecutionException {
        int peer = (shmem.myPe() + 1) % shmem.nPes();
        SymmetricLongs words = shmem.mallocLongs(THREADS), counter = shmem.mallocLongs(1);
        try (Context apart = shmem.createContext();
                ExecutorService pool = Executors.newFixedThreadPool(THREADS)) {
            List<Future<?>> threads = new ArrayList<>();
            for (int thread = 0; thread < THREADS; thread++) {
                int mine = thread;
                Context context = thread == 0 ? apart : shmem;
                threads.add(pool.submit(() -> {
                    for (long turn = 1; turn <= TURNS; turn++) {
                        context.p(words, mine, turn, peer);
                        context.atomicInc(counter, 0, 0);
                        context.quiet();
                        assertEquals(turn, context.g(words, mine, peer), "a thread's put after its quiet");
                    }
                }));
            }
            for (Future<?> thread : threads) {
                thread.get(); // the job's failure or its deadline interrupts this
            }
        }
        shmem.barrierAll();
        assertEquals((long) shmem.nPes() * THREADS * TURNS, shmem.g(counter, 0, 0), "a counter that all threads raise");
    }

    /** Teams take regions and give them back, so ids are used again. */
    static void regionsComeAndGo(Shmem shmem) {
        int n = shmem.nPes();
        for (int round = 0; round < 3; round++) {
            SymmetricLongs large = shmem.mallocLongs(1L << (16 + 2 * round));
            long last = large.length() - 1;
            assertEquals(0, shmem.g(large, last, (shmem.myPe() + 1) % n), "new memory");
            try (Team backwards = shmem.world().splitStrided(n - 1, -1, n).orElseThrow()) {
                large.set(0, round + 1);
                backwards.reduce(Op.SUM, large.slice(last, 1), large, 1);
            }
            assertEquals(n * (round + 1L), large.get(last), "a sum on a new team");
            shmem.free(large);
        }
    }

    /** Posts to one flag must keep their order, or the sender would lose its credit for the ring of slots. */
    static void messagesKeepTheirOrder(Shmem shmem) {
        int n = shmem.nPes(), ahead = (shmem.myPe() + 1) % n, behind = (shmem.myPe() + n - 1) % n;
        for (int words : new int[] {1, 1, 1, 1, 1, 1, 500, 100_000}) {
            long[] received = new long[words];
            shmem.world()
                    .exchange()
                    .send(Span.of(new Random(shmem.myPe()).longs(words).toArray()), ahead)
                    .recv(Span.of(received), behind)
                    .run();
            assertArrayEquals(new Random(behind).longs(words).toArray(), received, "a message of " + words + " words");
        }
    }

    static void collectivesMatchTheModel(Shmem shmem, long seed) {
        Random shared = new Random(seed), own = new Random(seed + 1 + shmem.myPe());
        List<Reduction> reductions = Reduction.all();
        List<Step> steps = new ArrayList<>();
        for (int count : new int[] {0, 1, 30, 2000}) {
            for (Collective kind : Collective.all()) {
                int stride = kind == Collective.ALLTOALLS ? 2 : 1;
                steps.add(new Step(
                        kind,
                        reductions.get(shared.nextInt(reductions.size())),
                        count,
                        stride,
                        stride,
                        shared.nextLong()));
            }
        }
        CollectiveOracle oracle = CollectiveOracle.forSteps(shmem, steps, shmem.nPes());
        steps.forEach(step -> oracle.check(shmem.world(), step, own, call -> call.callOn(shmem.world(), own)));
    }
}
