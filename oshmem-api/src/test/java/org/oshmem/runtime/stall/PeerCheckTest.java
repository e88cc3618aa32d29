package org.oshmem.runtime.stall;

import static org.assertj.core.api.Assertions.assertThat;
import static org.oshmem.runtime.stall.SimulatedJob.millis;
import static org.oshmem.runtime.stall.SimulatedJob.seconds;

import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.oshmem.runtime.health.Failure;
import org.oshmem.runtime.waiting.WaitKind;
import org.oshmem.spi.Waiter;

class PeerCheckTest {
    /** PE 0 waits for PE 1 in the last of its calls. */
    private static SimulatedJob afterCalls(String mine, String theirs) {
        SimulatedJob job = new SimulatedJob(2);
        Stream.of(mine.split(" ")).forEach(job.pe(0)::call);
        Stream.of(theirs.split(" ")).forEach(job.pe(1)::call);
        job.pe(0).waitFor(WaitKind.COLLECTIVE, 1);
        return job;
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "a() b()|a() c()|collective calls differ: PE 0 called b() and PE 1 called c()",
                "a() c()|b() c()|collective calls differ: PE 0 called c() and PE 1 called c(), after different earlier calls",
                "a()|b() c()|collective calls differ: PE 0 called a(), but PE 1 made another call and has gone on to c()",
                "b() c()|a()|collective calls differ: PE 1 called a(), but PE 0 made another call and has gone on to c()",
                "a()|barrier()|collective calls differ: PE 0 called a() and PE 1 called barrier()",
                "a()|b() barrier()|collective calls differ: PE 0 called a(), but PE 1 made another call and has gone on to barrier()",
                "a() b()|a() close()|PE 1 left the job (ended early or threw) while PE 0 waits for it in b()",
                "a() b()|close()|PE 1 left the job (ended early or threw) while PE 0 waits for it in b()",
                "close()|a()|PE 0 left the job (ended early or threw) while PE 1 waits for it in a()",
                "close()|a() close()|collective calls differ: PE 0 called close() and PE 1 called close(), after different earlier calls"
            })
    void callsThatDifferFailTheJobAtOnce(String mine, String theirs, String reason) {
        assertThat(afterCalls(mine, theirs).run(millis(500)).reason()).isEqualTo(reason);
    }

    /** In each, the peer is slow or its message is. */
    @ParameterizedTest
    @CsvSource({
        "a() b(),a()",
        "a() b(),a() b()",
        "a() b(),a() b() c() d()",
        "a() b(),a() b() close()",
        "a() close(),a()",
        "close(),close()",
        "barrier(),barrier() a()",
        "barrier() a(),barrier()"
    })
    void callsThatAgreeNeverDo(String mine, String theirs) {
        assertThat(afterCalls(mine, theirs).run(seconds(120))).isNull();
    }

    @Test
    void aWaitForNoMemberInParticularAsksThemAllInTurn() {
        SimulatedJob job = new SimulatedJob(100);
        job.pes.forEach(pe -> pe.call(pe.rank == 77 ? "b()" : "a()"));
        job.pe(3).waitFor(WaitKind.COLLECTIVE, Waiter.ANY_PE);
        assertThat(job.run(seconds(5)).culprit()).isEqualTo(77);
    }

    @Test
    void aLinkThatIsSlowerThanTheFirstPatienceOnlyDelaysTheVerdict() {
        SimulatedJob job = afterCalls("a()", "b()");
        job.delay = () -> seconds(5);
        assertThat(job.run(seconds(60)).reason()).startsWith("collective calls differ");
    }

    @ParameterizedTest
    @EnumSource(names = {"PEER", "POLLED_PEER", "GPU_PEER"})
    void aWaitForAPeThatHasLeftFailsOnceItsMessagesHaveArrived(WaitKind kind) {
        SimulatedJob job = new SimulatedJob(2);
        job.pe(0).threads.add(new Thread(() -> {}, "which cannot act for PE 1"));
        job.pe(0).waitFor(kind, 1);
        job.pe(1).inFlight = 1;
        job.pe(1).leave();
        assertThat(job.run(seconds(30))).isNull();
        job.pe(1).inFlight = 0;
        assertThat(job.run(seconds(5)))
                .isEqualTo(
                        new Failure(1, "PE 1 left the job (ended early or threw) while PE 0 waits for it in recv(1)"));
    }

    @Test
    void aPeThatClosesWithItsGpuAtWorkDoomsOnlyWaitsOnTheHost() {
        SimulatedJob job = new SimulatedJob(2);
        job.pe(1).watchdog.markHostLeaving();
        job.pe(1).waitFor(WaitKind.OWN_STREAM, Waiter.ANY_PE);
        job.pe(0).waitFor(WaitKind.GPU_PEER, 1);
        assertThat(job.run(seconds(30))).isNull();
        job.pe(0).waitFor(WaitKind.PEER, 1);
        assertThat(job.run(seconds(2)).reason()).startsWith("PE 1 left the job");
    }

    @Test
    void surveysThatWaitForAStoppedPeLeaveRoomForOtherChecks() {
        SimulatedJob job = new SimulatedJob(3);
        job.pe(2).isStopped = true;
        job.pe(0).waitFor(WaitKind.PEER, 1);
        assertThat(job.run(seconds(30))).isNull();
        job.pe(1).leave();
        assertThat(job.run(seconds(29)).reason()).startsWith("PE 1 left the job");
    }

    @Test
    void aWaitThatHasEndedIsNotFailedForItsRecord() {
        SimulatedJob job = new SimulatedJob(2);
        job.pe(0).waitFor(WaitKind.PEER, 1);
        assertThat(job.run(millis(200))).isNull();
        job.pe(0).stopWaiting();
        job.pe(1).leave();
        assertThat(job.run(seconds(10))).isNull();
    }
}
