package org.oshmem.spml.cuda.stream;

import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static org.assertj.core.api.Assertions.assertThat;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;
import org.oshmem.spi.GpuKernels.Stuck;
import org.oshmem.spi.Waiter;

/** The test writes the words that kernels and streams would. */
class KernelWatchTest {
    private final Arena arena = Arena.ofShared();
    private final MemorySegment words = arena.allocate(KernelWatch.BYTES, Long.BYTES);
    private long nanos = 1;
    private final KernelWatch watch = watchWithPatience(10);

    private KernelWatch watchWithPatience(int seconds) {
        return new KernelWatch(words, arena::close, 3, seconds, () -> nanos);
    }

    private void pass(long millis) {
        nanos += TimeUnit.MILLISECONDS.toNanos(millis);
    }

    private void kernelWaits(int pe, long millis) {
        words.set(JAVA_LONG, KernelWatch.STUCK, millis << 32 | (pe + 2));
    }

    @Test
    void abortSetsTheFlagAndIsHarmlessAfterClose() {
        watch.abort();
        assertThat(words.get(JAVA_LONG, KernelWatch.ABORT)).isEqualTo(1);
        watch.close();
        assertThat(words.scope().isAlive()).isFalse();
        watch.abort();
    }

    @Test
    void aFaultIsReportedAtOnceWithItsDetails() {
        assertThat(watch.fault()).isNull();
        words.set(JAVA_LONG, KernelWatch.DETAILS, 9);
        words.set(JAVA_LONG, KernelWatch.DETAILS + Long.BYTES, 4);
        words.set(JAVA_LONG, KernelWatch.FAULT, KernelFault.BAD_PE);
        assertThat(watch.fault()).isEqualTo("a kernel of PE 3 named PE 9; it must be from 0 to 3");
    }

    @Test
    void callsThatDifferAreHeldBackSoThatTheHostCanNameThem() {
        pass(60_000);
        words.set(JAVA_LONG, KernelWatch.FAULT, KernelFault.CALLS_DIFFER);
        assertThat(watch.fault()).isNull();
        pass(1499);
        assertThat(watch.fault()).isNull();
        pass(1);
        assertThat(watch.fault()).startsWith("collective calls differ");
    }

    @Test
    void aKernelsWaitIsReportedOnceAndIsOverdueAfterThePatience() {
        kernelWaits(0, 9_999);
        assertThat(watch.stuck()).returns(0, Stuck::pe).returns(false, Stuck::isOverdue);
        assertThat(watch.stuck()).isNull();
        kernelWaits(Waiter.ANY_PE, 10_000);
        assertThat(watch.stuck()).returns(Waiter.ANY_PE, Stuck::pe).returns(true, Stuck::isOverdue);
    }

    @Test
    void withAPatienceOfZeroNoWaitIsOverdue() {
        KernelWatch patient = watchWithPatience(0);
        kernelWaits(1, Integer.MAX_VALUE);
        assertThat(patient.stuck()).returns(false, Stuck::isOverdue);
    }

    @Test
    void aStreamsWaitIsTimedFromWhenAStreamLastMoved() {
        words.set(JAVA_LONG, KernelWatch.STREAM_WAIT, 5 + 2);
        pass(10_000);
        assertThat(watch.stuck()).returns(5, Stuck::pe).returns(true, Stuck::isOverdue);

        words.set(JAVA_LONG, KernelWatch.STREAM_MOVED, 1);
        pass(100);
        assertThat(watch.stuck()).isNull();
        pass(9_999);
        assertThat(watch.stuck()).returns(5, Stuck::pe).returns(false, Stuck::isOverdue);

        words.set(JAVA_LONG, KernelWatch.STREAM_WAIT, 0);
        pass(100);
        assertThat(watch.stuck()).isNull();
    }
}
