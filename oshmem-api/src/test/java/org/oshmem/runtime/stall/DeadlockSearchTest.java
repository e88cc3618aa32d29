package org.oshmem.runtime.stall;

import static org.assertj.core.api.Assertions.assertThat;
import static org.oshmem.runtime.stall.SimulatedJob.millis;
import static org.oshmem.runtime.stall.SimulatedJob.seconds;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Deque;
import java.util.List;
import java.util.Random;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.oshmem.runtime.health.Failure;
import org.oshmem.runtime.waiting.WaitKind;
import org.oshmem.runtime.waiting.WaitRecord;
import org.oshmem.spi.Waiter;

class DeadlockSearchTest {
    private static SimulatedJob ringOfTwo(SimulatedJob job) {
        job.pe(0).waitFor(WaitKind.PEER, 1);
        job.pe(1).waitFor(WaitKind.PEER, 0);
        return job;
    }

    /** A step of a program: it sends to a PE, receives from it, or computes. */
    private record Step(boolean sends, int peer, long computeNanos) {}

    /** Matching sends and receives. Some are then swapped or dropped, which may or may not hang the job. */
    private static List<Deque<Step>> randomPrograms(Random random, int nPes) {
        List<List<Step>> programs =
                Stream.<List<Step>>generate(ArrayList::new).limit(nPes).toList();
        for (int message = 0; message < 2 * nPes; message++) {
            int from = random.nextInt(nPes), to = random.nextInt(nPes);
            if (random.nextInt(30) != 0) {
                programs.get(from).add(new Step(true, to, millis(random.nextInt(4) == 0 ? random.nextInt(3000) : 0)));
            }
            programs.get(to).add(new Step(false, from, 0));
        }
        for (List<Step> program : programs) {
            if (program.size() > 1 && random.nextInt(3) == 0) {
                Collections.swap(program, random.nextInt(program.size()), random.nextInt(program.size()));
            }
        }
        return programs.stream().<Deque<Step>>map(ArrayDeque::new).toList();
    }

    /** The sequential model: whether every program reaches its end. */
    private static boolean finishes(List<Deque<Step>> programs) {
        List<Deque<Step>> left =
                programs.stream().<Deque<Step>>map(ArrayDeque::new).toList();
        int[][] arrived = new int[left.size()][left.size()];
        for (boolean hasMoved = true; hasMoved; ) {
            hasMoved = false;
            for (int pe = 0; pe < left.size(); pe++) {
                Step next = left.get(pe).peek();
                if (next != null && (next.sends() || arrived[pe][next.peer()] > 0)) {
                    arrived[next.sends() ? next.peer() : pe][next.sends() ? pe : next.peer()] += next.sends() ? 1 : -1;
                    left.get(pe).remove();
                    hasMoved = true;
                }
            }
        }
        return left.stream().allMatch(Deque::isEmpty);
    }

    /** Runs one PE's program in the simulated job, with messages that take up to six seconds. */
    @SuppressWarnings("ArrayRecordComponent") // never compared
    private record Runner(SimulatedJob job, int rank, Deque<Step> program, int[][] arrived, Random random) {
        void advance() {
            SimulatedJob.SimulatedPe me = job.pe(rank);
            Step next = program.peek();
            if (next == null) {
                me.leave();
            } else if (next.sends()) {
                program.remove();
                job.after(next.computeNanos(), () -> {
                    me.inFlight++;
                    job.after(millis(random.nextInt(6000)), () -> {
                        arrived[next.peer()][rank]++;
                        me.inFlight--;
                    });
                    advance();
                });
            } else if (arrived[rank][next.peer()] > 0) {
                arrived[rank][next.peer()]--;
                program.remove();
                me.stopWaiting();
                advance();
            } else {
                if (me.blockedIn.isEmpty()) {
                    me.waitFor(WaitKind.PEER, next.peer());
                }
                // Now and then the thread is descheduled, with its message there but not yet seen.
                boolean isDescheduled = random.nextInt(200) == 0;
                List<WaitRecord> waits = List.copyOf(me.blockedIn);
                me.stopWaiting();
                waits.forEach(wait -> wait.checked(job.now));
                job.after(isDescheduled ? millis(550) : SimulatedJob.STEP, () -> {
                    me.blockedIn.addAll(waits);
                    advance();
                });
                if (me.inFlight == 0) {
                    me.flushIfAsked();
                }
            }
        }
    }

    @Test
    void aJobIsEndedIfAndOnlyIfItCanNeverFinish() {
        int hung = 0;
        int seeds = 120;
        for (int seed = 0; seed < seeds; seed++) {
            Random random = new Random(seed);
            int nPes = 2 + random.nextInt(4);
            List<Deque<Step>> programs = randomPrograms(random, nPes);
            boolean finishes = finishes(programs);
            SimulatedJob job = new SimulatedJob(nPes);
            int longest = random.nextBoolean() ? 1 : 2000;
            job.delay = () -> random.nextInt(10) == 0 ? -1 : millis(random.nextInt(longest));
            int[][] arrived = new int[nPes][nPes];
            for (int rank = 0; rank < nPes; rank++) {
                new Runner(job, rank, programs.get(rank), arrived, random).advance();
            }
            Failure failure = null;
            for (int second = 0;
                    second < 300 && failure == null && !programs.stream().allMatch(Deque::isEmpty);
                    second++) {
                failure = job.run(seconds(1));
            }
            if (finishes) {
                assertThat(failure).as("seed %d", seed).isNull();
                assertThat(programs).as("seed %d", seed).allMatch(Deque::isEmpty);
            } else {
                assertThat(failure).as("seed %d", seed).isNotNull();
                assertThat(failure.reason()).containsPattern("^deadlock: |left the job");
                hung++;
            }
        }
        assertThat(hung).as("programs that hang").isBetween(seeds / 5, 4 * seeds / 5);
    }

    @Test
    void aRingIsEndedWithinTwoSecondsAndNamesItsPes() {
        SimulatedJob job = ringOfTwo(new SimulatedJob(3));
        Failure failure = job.run(seconds(2));
        assertThat(failure.reason()).startsWith("deadlock: PEs 0-1 wait for each other:\n");
        assertThat(failure.culprit()).isZero();
    }

    @Test
    void aRingIsFoundAmongMorePesThanTheMailboxHasSlots() {
        SimulatedJob job = new SimulatedJob(150);
        job.pe(6).waitFor(WaitKind.PEER, 70);
        job.pe(70).waitFor(WaitKind.PEER, 134);
        job.pe(134).waitFor(WaitKind.PEER, 6);
        assertThat(job.run(seconds(10)).reason()).startsWith("deadlock: PEs 6, 70, 134 wait for each other");
    }

    @Test
    void aMessageOnItsWayKeepsARingAliveForAnyTime() {
        SimulatedJob job = ringOfTwo(new SimulatedJob(2));
        job.pe(0).inFlight = 1;
        assertThat(job.run(seconds(600))).isNull();
        assertThat(job.warnings).singleElement().asString().startsWith("PE 0 has waited 60 s");
    }

    @Test
    void aRingWithAnotherThreadIsReportedOnceAndEndedWhenThatThreadHasGone() {
        SimulatedJob job = ringOfTwo(new SimulatedJob(2));
        job.pe(1).threads.add(new Thread(() -> {}, "helper\nPE 9"));
        assertThat(job.run(seconds(2))).isNull();
        assertThat(job.warnings).hasSize(1);
        assertThat(job.run(seconds(30))).isNull();
        assertThat(job.warnings)
                .singleElement()
                .asString()
                .startsWith("Possible hang (deadlock: PEs 0-1 wait for each other). The job goes on, because PE 1 has"
                        + " other threads, such as \"helper?PE 9\":\n");
        job.pe(1).threads.removeLast();
        assertThat(job.run(seconds(20)).reason()).startsWith("deadlock");
    }

    @Test
    void aNonBlockingCallThatIsNotWaitingMayStillEndTheRing() {
        SimulatedJob job = ringOfTwo(new SimulatedJob(2));
        job.pe(0).waits.countBusyQueue(1);
        assertThat(job.run(seconds(20))).isNull();
        assertThat(job.warnings).singleElement().asString().contains("PE 0 has non-blocking calls under way");
    }

    @Test
    void withoutEndDeadlocksNothingIsEndedForRingsOrDepartures() {
        SimulatedJob job = ringOfTwo(new SimulatedJob(
                4, new StallLimits(seconds(60), StallLimits.NEVER, StallLimits.NEVER, 0, false, SimulatedJob.PERIOD)));
        job.pe(2).waitFor(WaitKind.PEER, 3);
        job.pe(3).leave();
        assertThat(job.run(seconds(30))).isNull();
        assertThat(job.warnings).singleElement().asString().contains("because shmem_base_end_deadlocks is false");
    }

    @Test
    void membersOfOneCallMakeNoRing() {
        SimulatedJob job = new SimulatedJob(3);
        for (int rank = 0; rank < 2; rank++) {
            job.pe(rank).call("barrierAll()");
            job.pe(rank).waitFor(WaitKind.COLLECTIVE, 1 - rank);
        }
        assertThat(job.run(seconds(30))).isNull();
        assertThat(job.warnings).isEmpty();
    }

    @Test
    void waitsOnWordsAreEndedOnlyOnceAPeHasLeftAndAllOthersAreStuck() {
        SimulatedJob job = new SimulatedJob(3);
        job.pe(0).waitFor(WaitKind.WORD, Waiter.ANY_PE);
        job.pe(1).leave();
        assertThat(job.run(seconds(20))).isNull();
        job.pe(2).waitFor(WaitKind.PEER, 0);
        Failure failure = job.run(seconds(5));
        assertThat(failure.reason())
                .startsWith("PE 1 left the job (ended early or threw), and no PE is left to end the wait of PE 0");
        assertThat(failure.culprit()).isEqualTo(1);
    }

    @Test
    void aWaitOnAGpuWordIsNotEndedWhileAnotherPesGpuMayBeAtWork() {
        SimulatedJob job = new SimulatedJob(3);
        job.pe(0).waitFor(WaitKind.OWN_STREAM, Waiter.ANY_PE);
        job.pe(0).waitFor(WaitKind.GPU_WORD, Waiter.ANY_PE);
        job.pe(1).leave();
        job.pe(2).waitFor(WaitKind.PEER, 0);
        assertThat(job.run(seconds(20))).isNull();
        job.pe(2).stopWaiting();
        job.pe(2).waitFor(WaitKind.OWN_STREAM, Waiter.ANY_PE);
        assertThat(job.run(seconds(20))).isNull();
        job.pe(2).waitFor(WaitKind.GPU_WORD, Waiter.ANY_PE);
        assertThat(job.run(seconds(20)).reason()).contains("the wait in a kernel or stream of PE 0");
    }
}
