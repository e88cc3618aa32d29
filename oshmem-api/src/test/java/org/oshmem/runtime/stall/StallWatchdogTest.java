package org.oshmem.runtime.stall;

import static org.assertj.core.api.Assertions.assertThat;
import static org.oshmem.runtime.stall.SimulatedJob.PERIOD;
import static org.oshmem.runtime.stall.SimulatedJob.seconds;
import static org.oshmem.runtime.stall.StallLimits.NEVER;

import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;
import org.oshmem.runtime.health.Failure;
import org.oshmem.runtime.waiting.WaitKind;
import org.oshmem.spi.Waiter;

class StallWatchdogTest {
    /** PE 2 has not come to the barrier in which the others wait. */
    private static SimulatedJob withALatePe(StallLimits limits) {
        SimulatedJob job = new SimulatedJob(4, limits);
        for (int rank : new int[] {0, 1, 3}) {
            job.pe(rank).call("barrierAll()");
            job.pe(rank).waitFor(WaitKind.COLLECTIVE, (rank + 1) % 4);
        }
        return job;
    }

    @Test
    void aLongWaitIsReportedOnceByOnePeAndTheJobGoesOn() {
        SimulatedJob job = withALatePe(new StallLimits(seconds(60), NEVER, NEVER, 0, true, PERIOD));
        job.run(seconds(59));
        assertThat(job.warnings).isEmpty();
        assertThat(job.run(seconds(300))).isNull();
        assertThat(job.warnings)
                .singleElement()
                .asString()
                .startsWith("PE 0 has waited 60 s:\n")
                .endsWith("\nNot arrived: PE 2.");
    }

    @Test
    void aTimeoutFailsTheJobAndBlamesTheLatePe() {
        SimulatedJob job = withALatePe(new StallLimits(NEVER, seconds(30), NEVER, 0, true, PERIOD));
        assertThat(job.run(seconds(29))).isNull();
        Failure failure = job.run(seconds(2));
        assertThat(failure.reason()).startsWith("PE 0 has waited 30 s (shmem_base_timeout):\n");
        assertThat(failure.culprit()).isEqualTo(2);
        assertThat(job.warnings).isEmpty();
    }

    @Test
    void aStoppedPeDelaysNoTimeoutByMoreThanThePatienceOfAReport() {
        SimulatedJob job = withALatePe(new StallLimits(NEVER, seconds(100), NEVER, 0, true, PERIOD));
        job.pe(2).isStopped = true;
        Failure failure = job.run(seconds(102));
        assertThat(failure.reason()).contains("\n  PE 2: no answer: stopped, paused or out of reach");
        assertThat(failure.culprit()).isEqualTo(2);
    }

    @Test
    void theJobsTimeoutHoldsWhileNoPeWaits() {
        SimulatedJob job = new SimulatedJob(2, new StallLimits(NEVER, NEVER, seconds(7), 9, true, PERIOD));
        assertThat(job.run(seconds(6))).isNull();
        assertThat(job.run(seconds(2)).reason()).startsWith("the job ran past its timeout of 9 s:\n");
    }

    @Test
    void aKernelsWaitCountsTowardsNoTimeout() {
        SimulatedJob job = new SimulatedJob(2, new StallLimits(seconds(1), seconds(2), NEVER, 0, true, PERIOD));
        job.pe(0).waitFor(WaitKind.GPU_PEER, 1);
        assertThat(job.run(seconds(30))).isNull();
        assertThat(job.warnings).isEmpty();
    }

    @Test
    void withoutTheWorldsMemoryItReportsOnItselfOnceAndStillTimesOut() {
        SimulatedJob job = new SimulatedJob(1, new StallLimits(seconds(5), seconds(20), NEVER, 0, true, PERIOD));
        job.pe(0).watchdog.detach();
        job.pe(0).waitFor(WaitKind.OTHER, Waiter.ANY_PE);
        assertThat(job.run(seconds(30)).reason()).startsWith("PE 0 has waited 20 s (shmem_base_timeout):\n  PE 0: ");
        assertThat(job.warnings).singleElement().asString().startsWith("PE 0 has waited 5 s:\n  PE 0: ");
    }

    @Test
    void aTimeoutHoldsEvenIfAClassOfTheReportCannotBeUsed() {
        SimulatedJob job = withALatePe(new StallLimits(NEVER, seconds(5), NEVER, 0, true, PERIOD));
        job.delay = () -> {
            throw new NoClassDefFoundError("Could not initialize class X");
        };
        assertThat(job.run(seconds(4))).isNull();
        assertThat(job.warnings).first().asString().contains("may miss stalls", "class X");
        assertThat(job.run(seconds(5)).reason()).contains("has waited 5 s (shmem_base_timeout)");
    }

    @Test
    void afterTheLastBarrierItSendsNothingButReports() {
        SimulatedJob job = withALatePe(new StallLimits(NEVER, NEVER, NEVER, 0, true, PERIOD));
        job.run(seconds(3));
        job.pes.forEach(pe -> pe.watchdog.stopChecks());
        AtomicInteger sent = new AtomicInteger();
        job.delay = sent::incrementAndGet;
        job.run(seconds(30));
        assertThat(sent).hasValue(0);
    }
}
