package org.oshmem.spml.cuda.driver;

import static org.assertj.core.api.Assertions.assertThat;
import static org.oshmem.spml.cuda.driver.LaunchTurns.KEPT_NANOS;
import static org.oshmem.spml.cuda.driver.LaunchTurns.NO_TURN;
import static org.oshmem.spml.cuda.driver.LaunchTurns.PATIENCE_NANOS;

import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.StampedLock;
import org.junit.jupiter.api.Test;

class LaunchTurnsTest {
    private static final boolean KERNEL = true;
    private static final boolean COPY = false;

    private final AtomicLong now = new AtomicLong();
    private final AtomicLong tick = new AtomicLong();
    private final Map<Thread, Integer> readings = new ConcurrentHashMap<>();
    private final LaunchTurns turns = new LaunchTurns(
            () -> {
                readings.merge(Thread.currentThread(), 1, Integer::sum);
                return now.addAndGet(tick.get());
            },
            false);
    private final LaunchTurns.StreamTurns stream = turns.new StreamTurns();
    private final LaunchTurns.StreamTurns other = turns.new StreamTurns();

    private static boolean goesAlone(LaunchTurns.StreamTurns who, boolean isKernel) {
        long turn = who.enter(isKernel);
        who.leave(turn);
        assertThat(turn).isNotEqualTo(NO_TURN);
        return StampedLock.isWriteLockStamp(turn);
    }

    @Test
    void aStreamGoesAloneAtFirstAndAfterEveryPause() {
        assertThat(goesAlone(stream, KERNEL)).isTrue();
        for (int launch = 0; launch < 3; launch++) {
            now.addAndGet(KEPT_NANOS - 1);
            assertThat(goesAlone(stream, KERNEL)).isFalse();
        }
        assertThat(goesAlone(other, KERNEL)).isTrue();
        now.addAndGet(KEPT_NANOS);
        assertThat(goesAlone(stream, KERNEL)).isTrue();
    }

    @Test
    void copiesDoNotKeepTheKernelsQueue() {
        assertThat(goesAlone(stream, COPY)).isTrue();
        assertThat(goesAlone(stream, COPY)).isFalse();
        assertThat(goesAlone(stream, KERNEL)).isTrue();
    }

    @Test
    void oneThatMustBeAloneWaitsForThoseInsideAndGoesBeforeLaterOnes() throws Exception {
        goesAlone(stream, KERNEL);
        long inside = stream.enter(KERNEL);
        assertThat(goesAlone(stream, KERNEL))
                .as("beside a launch in the driver")
                .isFalse();
        FutureTask<Long> alone = startWaiting(other), later = startWaiting(stream);
        stream.leave(inside);
        long turn = alone.get(10, TimeUnit.SECONDS);
        assertThat(StampedLock.isWriteLockStamp(turn)).isTrue();
        assertThat(later).isNotDone();
        other.leave(turn);
        assertThat(later.get(10, TimeUnit.SECONDS)).matches(StampedLock::isReadLockStamp);
    }

    /** One that waits keeps reading the clock. */
    private FutureTask<Long> startWaiting(LaunchTurns.StreamTurns who) throws InterruptedException {
        FutureTask<Long> entry = new FutureTask<>(() -> who.enter(KERNEL));
        Thread thread = Thread.ofPlatform().daemon().start(entry);
        for (int waited = 0; readings.getOrDefault(thread, 0) < 10; waited++) {
            assertThat(waited).as("milliseconds until it waits").isLessThan(10_000);
            Thread.sleep(1);
        }
        return entry;
    }

    @Test
    void underTheSanitizerEveryLaunchGoesAloneAndQueriesTakeTurns() {
        LaunchTurns.StreamTurns sanitized = new LaunchTurns(now::get, true).new StreamTurns();
        assertThat(goesAlone(sanitized, KERNEL)).isTrue();
        assertThat(goesAlone(sanitized, KERNEL)).isTrue();
        assertThat(sanitized.enterToAsk()).matches(StampedLock::isReadLockStamp);
        assertThat(stream.enterToAsk()).isEqualTo(NO_TURN);
    }

    @Test
    void nobodyWaitsForEverForALaunchThatIsBlocked() {
        long blocked = stream.enter(KERNEL);
        tick.set(PATIENCE_NANOS / 4);
        assertThat(other.enter(KERNEL)).isEqualTo(NO_TURN);
        other.leave(NO_TURN);
        stream.leave(blocked);
        assertThat(goesAlone(other, KERNEL)).isTrue();
    }
}
