package org.oshmem.itests.api;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.oshmem.Cmp;
import org.oshmem.Context;
import org.oshmem.Op;
import org.oshmem.Shmem;
import org.oshmem.SignalOp;
import org.oshmem.Span;
import org.oshmem.SymmetricLongs;
import org.oshmem.itests.support.Run;
import org.oshmem.itests.support.TestJob;

/**
 * Each claim is stressed on real memory, and under chaos. There the same program without the ordering must go
 * wrong, which shows that chaos finds a user's missing fence or quiet.
 */
class OrderingTest {
    private static final int TURNS = 300;
    private static final String CHAOS = "spml_chaos_seed=1 spml_chaos_delay=300";

    /** A program that counts what it sees out of order. */
    private interface Litmus {
        int violations(Shmem shmem, boolean ordered);
    }

    private static void check(int n, Litmus litmus) {
        assertThat(violations(n, "", litmus, true)).as("on mapped memory").isZero();
        assertThat(violations(n, CHAOS, litmus, true)).as("on a transport").isZero();
        assertThat(violations(n, CHAOS, litmus, false))
                .as("with the ordering taken out")
                .isPositive();
    }

    private static int violations(int n, String settings, Litmus litmus, boolean ordered) {
        AtomicInteger total = new AtomicInteger();
        TestJob.run(n, settings, shmem -> total.addAndGet(litmus.violations(shmem, ordered)));
        return total.get();
    }

    private interface Sender {
        void send(SymmetricLongs data, Span<Long> payload, SymmetricLongs flag, long turn);
    }

    /** PE 0 sends data and a flag, and makes no call until PE 1 has looked. */
    private static int messagePassing(Shmem shmem, AtomicLong looked, Sender sender) {
        SymmetricLongs data = shmem.mallocLongs(40), flag = shmem.mallocLongs(1);
        long[] payload = new long[40];
        int violations = 0;
        looked.set(0);
        shmem.barrierAll();
        for (long turn = 1; turn <= TURNS; turn++) {
            Arrays.fill(payload, turn);
            if (shmem.myPe() == 0) {
                sender.send(data, Span.of(payload), flag, turn);
                for (long start = System.nanoTime(); looked.get() < turn; LockSupport.parkNanos(1)) {
                    assertThat(System.nanoTime() - start).isLessThan(30_000_000_000L);
                }
            } else {
                assertThat(shmem.signalWaitUntil(flag, 0, Cmp.GE, turn)).isEqualTo(turn);
                violations += Arrays.equals(data.toArray(), payload) ? 0 : 1;
                looked.set(turn);
            }
        }
        return violations;
    }

    @Test
    void aFenceKeepsTheFlagBehindTheData() {
        AtomicLong looked = new AtomicLong();
        check(
                2,
                (shmem, ordered) -> messagePassing(shmem, looked, (data, payload, flag, turn) -> {
                    shmem.putNbi(data, payload, 40, 1);
                    if (ordered) {
                        shmem.fence();
                    }
                    shmem.signalSet(flag, 0, turn, 1);
                }));
    }

    @Test
    void aSignalComesAfterItsData() {
        AtomicLong looked = new AtomicLong();
        check(
                2,
                (shmem, ordered) -> messagePassing(shmem, looked, (data, payload, flag, turn) -> {
                    if (!ordered) {
                        shmem.put(data, payload, 40, 1);
                        shmem.signalAdd(flag, 0, 1, 1);
                    } else if (turn % 2 == 0) {
                        shmem.putSignal(data, payload, 40, flag, 0, turn, SignalOp.SET, 1);
                    } else {
                        shmem.putSignalNbi(data, payload, 40, flag, 0, 1, SignalOp.ADD, 1);
                    }
                }));
    }

    /** Store buffering: after put and quiet on both sides, at least one must see the other's. */
    @Test
    void aQuietKeepsALaterGetBehindThePut() {
        int turns = 2000;
        check(2, (shmem, ordered) -> {
            int peer = 1 - shmem.myPe();
            SymmetricLongs wrote = shmem.mallocLongs(turns),
                    saw = shmem.mallocLongs(turns),
                    step = shmem.mallocLongs(1);
            for (int i = 0; i < turns; i++) {
                if (i % 16 == 0) {
                    shmem.atomicInc(step, 0, peer);
                    shmem.waitUntil(step, 0, Cmp.GT, i / 16);
                }
                shmem.p(wrote, i, 1, peer);
                if (ordered) {
                    shmem.quiet();
                }
                saw.set(i, shmem.g(wrote, i, shmem.myPe()));
            }
            shmem.world().reduce(Op.OR, saw, saw, turns);
            return (int)
                    LongStream.of(saw.toArray()).filter(either -> either == 0).count();
        });
    }

    @Test
    void aLockExcludesAndCompletesItsHoldersPuts() {
        check(4, (shmem, ordered) -> {
            SymmetricLongs lock = shmem.mallocLongs(3), counter = shmem.mallocLongs(1);
            Context uncovered = shmem.createContext(); // clearLock completes the default context alone
            for (int i = 0; i < TURNS; i++) {
                if (i % 3 != 0 || !shmem.testLock(lock, 2)) {
                    shmem.setLock(lock, 2);
                }
                (ordered ? shmem : uncovered).p(counter, 0, shmem.g(counter, 0, 0) + 1, 0);
                shmem.clearLock(lock, 2);
            }
            shmem.barrierAll();
            assertThat(lock.toArray()).containsOnly(0);
            return (int) (4 * TURNS - shmem.g(counter, 0, 0));
        });
    }

    @Test
    void aLockIsServedInTheOrderOfAsking() {
        List<Integer> order = new CopyOnWriteArrayList<>();
        TestJob.run(4, "", shmem -> {
            SymmetricLongs lock = shmem.mallocLongs(1);
            int me = shmem.myPe();
            if (me == 3) {
                shmem.setLock(lock, 0);
            }
            shmem.barrierAll();
            assertThat(shmem.testLock(lock, 0)).isFalse();
            shmem.barrierAll();
            // PEs 2, 1 and 0 ask in turn, then 3 lets go. Bits 32 to 47 of a queued PE's word name the PE behind it.
            Run.until(() -> me == 2 || (shmem.atomicFetch(lock, 0, (me + 2) % 4) >> 32 & 0xFFFF) != 0);
            if (me != 3) {
                shmem.setLock(lock, 0);
            }
            order.add(me);
            shmem.clearLock(lock, 0);
        });
        assertThat(order).containsExactly(3, 2, 1, 0);
    }
}
