package org.oshmem.runtime.waiting;

import static java.util.concurrent.TimeUnit.HOURS;
import static org.assertj.core.api.Assertions.assertThat;

import java.lang.foreign.MemorySegment;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReferenceArray;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.oshmem.runtime.TestPe;
import org.oshmem.runtime.transport.SymmetricRegion;
import org.oshmem.runtime.util.LibraryThread;
import org.oshmem.spi.Segments;
import org.oshmem.spi.Waiter;

/** These sleeps would last an hour, so a wake-up that is lost runs into the job's deadline. */
class LookoutTest {
    private static final int PES = 4;
    private static final long HOUR = HOURS.toNanos(1);
    private static final long WORD = Lookout.BYTES;

    private final AtomicInteger sleeps = new AtomicInteger();

    private void await(Lookout lookout, MemorySegment memory, boolean namesWord, BooleanSupplier condition) {
        WaitRecord record = new WaitRecord(WaitKind.PEER, "", Waiter.ANY_PE, List.of(), System.nanoTime() - 8 * HOUR);
        Watch watch = new Watch();
        watch.address = memory.address() + WORD;
        watch.bytes = namesWord ? Long.BYTES : 0;
        while (!condition.getAsBoolean()) {
            record.checked(System.nanoTime());
            if (lookout.sleep(watch, record, System.nanoTime())) {
                sleeps.incrementAndGet();
            } else {
                LockSupport.parkNanos(100_000);
            }
        }
    }

    /** A token goes round, so the PE that is the lookout keeps leaving. */
    @ParameterizedTest(name = "futex: {0}, words named: {1}")
    @CsvSource({"false, true, 30", "true, true, 30", "false, false, 2", "true, false, 2"})
    void everySleeperIsWoken(boolean usesFutex, boolean namesWord, int laps) {
        AtomicReferenceArray<Doorbell> fellows = usesFutex ? null : new AtomicReferenceArray<>(PES);
        TestPe.run(PES, pe -> {
            SymmetricRegion region = pe.newRegion(WORD + Long.BYTES);
            Lookout lookout = new Lookout(pe.health, pe.host().jobWide, region, 0, new Activity(), fellows, HOUR);
            Thread watchdog = new LibraryThread("watchdog", () -> {
                lookout.doorbell.install();
                while (lookout.doorbell.works()) {
                    lookout.doorbell.await(HOUR);
                }
            });
            watchdog.start();
            pe.awaitTrue(lookout.doorbell::works);
            pe.barrier();
            for (long lap = 1; lap <= laps; lap++) {
                long token = pe.me == 0 ? lap - 1 : lap;
                await(lookout, region.segment(), namesWord, () -> Segments.getAcquire(region.segment(), WORD) == token);
                LockSupport.parkNanos(namesWord ? 500_000 : 60_000_000);
                Segments.setRelease(region.peers[(pe.me + 1) % PES], WORD, lap);
                if (!namesWord) {
                    lookout.activity.note();
                }
            }
            pe.barrier();
            lookout.close();
            watchdog.join(20_000);
            assertThat(watchdog.isAlive()).isFalse();
        });
        assertThat(sleeps).hasValueGreaterThanOrEqualTo(laps);
    }
}
