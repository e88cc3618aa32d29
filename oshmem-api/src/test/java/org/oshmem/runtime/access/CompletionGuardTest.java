package org.oshmem.runtime.access;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.oshmem.runtime.TestPe;
import org.oshmem.spi.Waiter;

class CompletionGuardTest {
    @ParameterizedTest(name = "mapped: {0}")
    @ValueSource(booleans = {true, false})
    void anAccessWaitsUntilItsTargetHasFinishedTheCollective(boolean mapped) {
        AtomicBoolean peerFinished = new AtomicBoolean();
        TestPe.run(2, mapped, pe -> {
            if (pe.me == 0) {
                pe.world.progress.finished(1, true);
            }
            pe.barrier();
            if (pe.me == 0) {
                assertThat(pe.health.isClear()).isFalse();
                pe.guard.checkAccess("put", 1);
                assertThat(peerFinished).isTrue();
                pe.guard.checkAccess("put", Waiter.ANY_PE);
                assertThat(pe.health.isClear()).isTrue();
            } else {
                Thread.sleep(10); // time for a broken guard to let the access through
                peerFinished.set(true);
                pe.world.progress.finished(1, true);
            }
        });
    }

    /** PE 1 never finishes in the tests below, so a needless wait for it would run into the job's deadline. */
    @Test
    void acrossHostsOnlyTheTargetIsAwaited() {
        TestPe.run(3, false, pe -> {
            if (pe.me != 1) {
                pe.world.progress.finished(1, true);
                pe.guard.checkAccess("put", 2 - pe.me);
                assertThat(pe.health.isClear())
                        .as("an access to PE 1 must still wait")
                        .isFalse();
            }
        });
    }

    @Test
    void nothingIsAwaitedAfterABarrierOrACallThatPeersMayNotHaveEntered() {
        TestPe.run(2, pe -> {
            if (pe.me == 0) {
                pe.world.progress.finished(1, false);
                assertThat(pe.health.isClear()).isTrue();
                pe.world.progress.finished(2, true);
                pe.world.progress.passedBarrier();
                pe.guard.checkAccess("put", 1);
                assertThat(pe.health.isClear()).isTrue();
            }
        });
    }
}
