package org.oshmem.runtime.waiting;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.BooleanSupplier;
import org.junit.jupiter.api.Test;
import org.oshmem.JobFailedException;
import org.oshmem.runtime.bootstrap.ThreadJob;
import org.oshmem.runtime.health.Health;
import org.oshmem.runtime.util.Members;
import org.oshmem.spi.Waiter;

class BackoffTest {
    private final Health health = new Health(new ThreadJob(1, false).member(0));
    private final WaitRegistry waits = new WaitRegistry();
    private final Backoff backoff = new Backoff(health, waits, false);
    private final Waiter waiter = new PeerWaiter(backoff, Members.world(4, 0), WaitKind.PEER, () -> "a lock");

    private List<WaitRecord> listed() {
        return waits.current(System.nanoTime());
    }

    private static long idleUntil(Waiter waiter, long start, int member, BooleanSupplier condition) {
        long state = start;
        for (long began = System.nanoTime(); !condition.getAsBoolean(); state = waiter.idle(state, member)) {
            assertThat(System.nanoTime() - began).isLessThan(TimeUnit.SECONDS.toNanos(20));
        }
        return state;
    }

    private long idleUntilListed(long start, int member) {
        return idleUntil(waiter, start, member, () -> listed().stream().anyMatch(wait -> wait.awaited == member));
    }

    @Test
    void aLongWaitIsListedAndCountsItsChecksUntilAnotherBegins() {
        long state = idleUntilListed(Waiter.START, 2);
        WaitRecord first = listed().getFirst();
        assertThat(first.call).isEqualTo("a lock");
        assertThat(first.needsAwaitedPe()).isTrue();
        idleUntil(waiter, state, 2, first.nextCheck());

        BooleanSupplier isCheckedAgain = first.nextCheck();
        idleUntilListed(Waiter.START, 3);
        assertThat(listed()).doesNotContain(first);
        assertThat(isCheckedAgain.getAsBoolean()).isFalse();
    }

    @Test
    void aWaitThatTurnsToAnotherMemberIsANewOneButKeepsItsAge() {
        long state = idleUntilListed(Waiter.START, 2);
        WaitRecord first = listed().getFirst();
        idleUntilListed(state, 3);
        assertThat(listed()).singleElement().isNotSameAs(first);
        assertThat(listed().getFirst().startNanos).isEqualTo(first.startNanos);
    }

    @Test
    void anOuterWaitDoesNotCountChecksForOneThatRanInsideIt() {
        long outer = idleUntilListed(Waiter.START, 2);
        idleUntilListed(Waiter.START, 3);
        BooleanSupplier isInnerChecked = listed().getFirst().nextCheck();
        idleUntilListed(outer, 2);
        assertThat(isInnerChecked.getAsBoolean()).isFalse();
    }

    @Test
    void aWaitingThreadFlushesOnceWhenAskedButNotFromInsideATransport() {
        AtomicInteger flushes = new AtomicInteger();
        backoff.drive(new Backoff.Traffic() {
            @Override
            public boolean progress() {
                return false;
            }

            @Override
            public void flush() {
                flushes.incrementAndGet();
            }
        });
        BooleanSupplier isFlushed = waits.askForFlush();
        idleUntil(backoff.transportWaiter(), Waiter.START, 1, () -> !listed().isEmpty());
        assertThat(flushes).hasValue(0);
        long state = idleUntil(waiter, Waiter.START, 2, isFlushed);
        waiter.idle(state, 2);
        assertThat(flushes).hasValue(1);
    }

    @Test
    void anInterruptLetsATransportGoOnUntilItHasStoodStillAndThenFailsTheJob() {
        Waiter transport = backoff.transportWaiter();
        Thread.currentThread().interrupt();
        long state = idleUntil(transport, Waiter.START, 1, () -> !listed().isEmpty());
        assertThat(health.failure()).isNull();
        assertThatThrownBy(() -> idleUntil(transport, state, 1, () -> false))
                .isInstanceOf(JobFailedException.class)
                .hasMessage("PE 0 was interrupted in a transfer that did not finish");
        assertThat(Thread.interrupted()).isTrue();
    }

    @Test
    void aFailedJobEndsAWait() {
        health.failQuietly(0, "gone");
        assertThatThrownBy(() -> idleUntil(waiter, Waiter.START, 2, () -> false))
                .isInstanceOf(JobFailedException.class)
                .hasMessage("gone");
    }
}
