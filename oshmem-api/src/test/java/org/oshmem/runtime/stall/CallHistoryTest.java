package org.oshmem.runtime.stall;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.oshmem.runtime.util.Members;

class CallHistoryTest {
    private static RecordedCalls team(long teamId) {
        return new RecordedCalls(teamId, Members.world(1, 0));
    }

    @Test
    void itKnowsTheLast512CallsSaveTheBarriersThatAreOver() {
        RecordedCalls one = team(0), other = team(0);
        for (long number = 1; number <= 600; number++) {
            String call = number % 600 == 0 || number == 140 ? "barrier()" : "reduce()";
            one.call(call);
            other.call(number == 150 ? "broadcast()" : call);
        }
        assertThat(LongStream.rangeClosed(0, 1200).filter(number -> one.history.stampOf(number) != 0))
                .containsExactlyElementsOf(LongStream.rangeClosed(89, 600)
                        .filter(number -> number != 140)
                        .boxed()
                        .toList());
        assertThat(LongStream.rangeClosed(0, 1200)
                        .filter(number -> one.history.stampOf(number) != other.history.stampOf(number)))
                .containsExactlyElementsOf(
                        LongStream.rangeClosed(150, 600).boxed().toList());
    }

    /** Also where the number's low bits wrap around. */
    @ParameterizedTest
    @CsvSource({"5,1", "5,-1", "16777215,1", "16777216,-1", "9000000000,3"})
    void aCountThatIsReadAtAnotherMomentDoesNotMisnumberTheCall(long number, int skew) {
        RecordedCalls team = team(0);
        team.number = number - 1;
        team.call("reduce()");
        team.number += skew;
        assertThat(team.history.status(0).latest()).isEqualTo(number);
    }

    @Test
    void aClosedTeamIsRememberedForAWhileAndOneThatFailedToBeMadeIsNot() {
        CallHistories histories = new CallHistories();
        for (long id = 0; id <= 300; id++) {
            RecordedCalls team = team(id);
            histories.add(team.history);
            team.call(id == 300 ? "the making of a team" : "close()");
            histories.retire(team.history);
        }
        assertThat(histories.of(0)).isNull();
        assertThat(histories.of(299).status(1).isClosing()).isTrue();
        assertThat(histories.of(300)).isNull();
    }
}
