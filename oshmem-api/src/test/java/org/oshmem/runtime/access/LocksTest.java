package org.oshmem.runtime.access;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.time.Duration;
import org.junit.jupiter.api.Test;
import org.oshmem.runtime.TestPe;
import org.oshmem.runtime.memory.LongArray;

class LocksTest {
    private static Locks locks(TestPe pe) {
        return new Locks(
                new ContextCore(pe.health, pe.guard, pe.routes, pe.world.members, null), pe.guard, pe.backoff, null);
    }

    @Test
    void onlyOnePeHoldsALockAtATime() {
        int[] counts = new int[2];
        TestPe.run(3, pe -> {
            Locks locks = locks(pe);
            LongArray words = pe.longs(2);
            for (int turn = 0; turn < 20; turn++) {
                int index = turn % 2;
                if (turn % 3 != 0 || !locks.test(words, index)) {
                    locks.set(words, index);
                }
                int seen = counts[index];
                Thread.sleep(Duration.ofNanos(20_000));
                counts[index] = seen + 1;
                locks.clear(words, index);
            }
            pe.barrier();
            assertThat(words.toArray()).as("free locks are zero again").containsOnly(0);
        });
        assertThat(counts).containsExactly(30, 30);
    }

    @Test
    void aHeldLockCannotBeTakenAgainOrClearedByAnother() {
        TestPe.run(2, pe -> {
            Locks locks = locks(pe);
            LongArray words = pe.longs(1);
            if (pe.me == 0) {
                locks.set(words, 0);
                assertThatThrownBy(() -> locks.set(words, 0)).hasMessageContaining("holds or awaits the lock already");
            }
            pe.barrier();
            assertThat(locks.test(words, 0)).isFalse();
            pe.barrier();
            if (pe.me == 0) {
                locks.clear(words, 0);
            } else {
                assertThatThrownBy(() -> locks.clear(words, 0)).hasMessageContaining("does not hold the lock");
                locks.set(words, 0);
            }
        });
    }
}
