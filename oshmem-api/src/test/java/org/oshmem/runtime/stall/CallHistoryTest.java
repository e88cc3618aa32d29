package org.oshmem.runtime.stall;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.oshmem.runtime.util.Members;

class CallHistoryTest {
    private static CallHistory history(long teamId) {
        return new CallHistory(teamId, Members.world(1, 0), () -> "call()");
    }

    @Test
    void itKnowsTheLast64CallsAndNoOthers() {
        CallHistory one = history(0), other = history(0);
        for (long number = 1; number <= 200; number++) {
            one.add(number, number * 7919);
            other.add(number, number * 7919 + (number == 150 ? 1 : 0));
        }
        assertThat(LongStream.rangeClosed(0, 400).filter(number -> one.stampOf(number) != 0))
                .containsExactlyElementsOf(
                        LongStream.rangeClosed(137, 200).boxed().toList());
        assertThat(LongStream.rangeClosed(0, 400).filter(number -> one.stampOf(number) != other.stampOf(number)))
                .containsExactly(150L);
    }

    @Test
    void aClosedTeamIsRememberedForAWhileAndOneThatFailedToBeMadeIsNot() {
        CallHistories histories = new CallHistories();
        for (long id = 0; id <= 300; id++) {
            CallHistory team = history(id);
            histories.add(team);
            if (id != 300) {
                team.addClose(1, 1);
            }
            histories.retire(team);
        }
        assertThat(histories.of(0)).isNull();
        assertThat(histories.of(299).status(1).isClosing()).isTrue();
        assertThat(histories.of(300)).isNull();
    }
}
