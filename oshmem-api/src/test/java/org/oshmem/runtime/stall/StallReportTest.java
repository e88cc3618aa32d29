package org.oshmem.runtime.stall;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.oshmem.runtime.waiting.WaitKind;
import org.oshmem.runtime.waiting.WaitRecord;
import org.oshmem.spi.Waiter;

class StallReportTest {
    private static Answer answer(String doing, boolean isWaiting, int awaited) {
        return new Answer(
                false, false, CallStatus.unknown(), new PeActivity(doing, isWaiting, awaited, false), Blockage.none());
    }

    @Test
    void theChainOfWaitsIsFollowedToThePeThatRuns() {
        Map<Integer, Answer> answers = Map.of(
                0, answer("in a lock", true, 1),
                1, answer("in a lock", true, 3),
                2, answer("in a lock", true, 3),
                3, answer("running its own code", false, Waiter.ANY_PE));
        StallReport report =
                StallReport.ofWait(answers, 4, new WaitRecord(WaitKind.PEER, "a lock", 1, List.of(), 0), null, 0);
        assertThat(report.culprit(0)).isEqualTo(3);
        assertThat(report.text("stalled")).isEqualTo("""
                stalled:
                  PEs 1-2: in a lock, waiting for PE 3
                  PE 0: in a lock, waiting for PE 1
                  PE 3: running its own code
                Not arrived: PE 1.""");
    }

    @Test
    void aLargeJobsReportIsCutAndSaysHowManyItLeavesOut() {
        Map<Integer, Answer> answers = new HashMap<>();
        IntStream.range(0, RollCall.MAX_ASKED)
                .forEach(pe -> answers.put(pe, answer("at line " + pe, false, Waiter.ANY_PE)));
        String text = StallReport.ofAll(answers, 2000).text("stalled");
        long shown = text.lines().filter(line -> line.contains("at line")).count();
        assertThat(text).hasSizeLessThan(2000).endsWith("and " + (2000 - shown) + " more PEs");
    }

    @Test
    void pesAreNamedInRanges() {
        assertThat(StallReport.names(List.of(4))).isEqualTo("PE 4");
        assertThat(StallReport.names(List.of(5, 0, 2, 1))).isEqualTo("PEs 0-2, 5");
        assertThat(StallReport.names(
                        IntStream.range(0, 99).map(i -> 2 * i).boxed().toList()))
                .endsWith("36, 38 and others");
    }
}
