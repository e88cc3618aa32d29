package org.oshmem.testkit;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.util.Arrays;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Semaphore;
import java.util.stream.LongStream;
import org.oshmem.Cmp;
import org.oshmem.Op;
import org.oshmem.Shmem;
import org.oshmem.SignalOp;
import org.oshmem.Span;
import org.oshmem.SymmetricLongs;

/** What a transport must order, complete and deliver. */
final class OrderingChecks {
    private static final int WORDS = 40;

    private interface Sender {
        void send(Shmem shmem, SymmetricLongs data, Span<Long> payload, SymmetricLongs flag, long turn);
    }

    private OrderingChecks() {}

    /**
     * Returns how often to repeat a check. A processor seldom reorders, and a turn is quick, so mapped memory gets many
     * turns. A network often reorders and is slow, so it gets few.
     */
    static int turns(Shmem shmem, int ifMapped, int otherwise) {
        return shmem.shared().nPes() == shmem.nPes() ? ifMapped : otherwise;
    }

    static Shmem.Program fenceKeepsTheFlagBehindTheData() {
        return messagePassing("a flag overtook the put before its fence", (shmem, data, payload, flag, turn) -> {
            if (turn % 2 == 0) {
                shmem.put(data, payload, WORDS, 1);
            } else {
                shmem.putNbi(data, payload, WORDS, 1);
            }
            shmem.fence();
            if (turn % 3 == 0) {
                shmem.atomicFetchInc(flag, 0, 1);
            } else {
                shmem.signalSet(flag, 0, turn, 1);
            }
        });
    }

    static Shmem.Program signalComesAfterItsData() {
        return messagePassing("a signal overtook its data", (shmem, data, payload, flag, turn) -> {
            if (turn % 2 == 0) {
                shmem.putSignal(data, payload, WORDS, flag, 0, turn, SignalOp.SET, 1);
            } else {
                shmem.putSignalNbi(data, payload, WORDS, flag, 0, 1, SignalOp.ADD, 1);
            }
        });
    }

    /** PE 0 sends data and a flag, and makes no call until PE 1 has looked: they must arrive even so. */
    private static Shmem.Program messagePassing(String fault, Sender sender) {
        Semaphore looked = new Semaphore(0);
        return shmem -> {
            SymmetricLongs data = shmem.mallocLongs(WORDS), flag = shmem.mallocLongs(1);
            int turns = shmem.nPes() < 2 ? 0 : turns(shmem, 3000, 300);
            long[] payload = new long[WORDS];
            for (long turn = 1; turn <= turns && shmem.myPe() < 2; turn++) {
                Arrays.fill(payload, turn);
                if (shmem.myPe() == 0) {
                    sender.send(shmem, data, Span.of(payload), flag, turn);
                    looked.acquire(); // the job's failure or its deadline interrupts this
                    shmem.quiet();
                } else {
                    assertEquals(turn, shmem.signalWaitUntil(flag, 0, Cmp.GE, turn), "the flag");
                    assertArrayEquals(payload, data.toArray(), fault);
                    looked.release();
                }
            }
        };
    }

    /** Store buffering: after a put and a quiet on both sides, at least one must see the other's. */
    static void quietKeepsALaterGetBehindThePut(Shmem shmem) {
        if (shmem.nPes() != 2) {
            return;
        }
        int peer = 1 - shmem.myPe(), turns = turns(shmem, 100_000, 1000);
        SymmetricLongs wrote = shmem.mallocLongs(turns), saw = shmem.mallocLongs(turns), step = shmem.mallocLongs(1);
        for (int i = 0; i < turns; i++) {
            if (i % 16 == 0) {
                shmem.atomicInc(step, 0, peer);
                shmem.waitUntil(step, 0, Cmp.GT, i / 16);
            }
            shmem.p(wrote, i, 1, peer);
            shmem.quiet();
            saw.set(i, shmem.g(wrote, i, shmem.myPe()));
        }
        shmem.world().reduce(Op.OR, saw, saw, turns);
        assertEquals(
                0,
                LongStream.of(saw.toArray()).filter(either -> either == 0).count(),
                "turns in which a quiet completed neither PE's put");
    }

    static void lockExcludesAndCompletesItsHoldersPuts(Shmem shmem) {
        SymmetricLongs lock = shmem.mallocLongs(3), counter = shmem.mallocLongs(1);
        int turns = turns(shmem, 3000, 150);
        for (int i = 0; i < turns; i++) {
            if (i % 3 != 0 || !shmem.testLock(lock, 2)) {
                shmem.setLock(lock, 2);
            }
            shmem.p(counter, 0, shmem.g(counter, 0, 0) + 1, 0);
            shmem.clearLock(lock, 2);
        }
        shmem.barrierAll();
        assertArrayEquals(new long[3], lock.toArray(), "a free lock and its neighbours");
        assertEquals((long) shmem.nPes() * turns, shmem.g(counter, 0, 0), "a counter that a lock guards");
    }

    /** The target makes no call until the word has changed. */
    static Shmem.Program aPeThatOnlyComputesIsServed() {
        CountDownLatch served = new CountDownLatch(1);
        return shmem -> {
            SymmetricLongs word = shmem.mallocLongs(1);
            if (shmem.myPe() == 0) {
                int last = shmem.nPes() - 1;
                shmem.p(word, 0, 5, last);
                shmem.quiet();
                assertTrue(
                        shmem.atomicFetchInc(word, 0, last) == 5 && shmem.g(word, 0, last) == 6,
                        "a word of a PE that makes no call");
                served.countDown();
            }
            served.await(); // the job's failure or its deadline interrupts this
        };
    }
}
