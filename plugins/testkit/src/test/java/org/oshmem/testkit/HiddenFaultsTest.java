package org.oshmem.testkit;

import static org.assertj.core.api.Assertions.assertThat;
import static org.oshmem.testkit.SuitesTest.failureOf;

import java.time.Duration;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestFactory;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The faults of {@link FaultyTree}, each of which the suite must find and name. */
class HiddenFaultsTest {
    private static String failureOn(int pes, String fault) {
        return failureOf(ScollConformance.of(fault).teamSizes(pes), fault);
    }

    @TestFactory
    ScollConformance theTreePassesWithoutAFault() {
        return ScollConformance.of("sound_tree").teamSizes(2);
    }

    @ParameterizedTest
    @CsvSource({"no_credit", "no_credit_in_made_scratch"})
    void aSenderThatLapsItsReceiverIsCaught(String fault) {
        assertThat(failureOn(2, fault))
                .contains("2 PEs on mapped memory, one at a time: reduce of", "overrun a window", "of dest after");
    }

    @ParameterizedTest
    @CsvSource({
        "slot_too_many,Out of bound access",
        "forgets_counters,on PE 0 it wrote byte 1 past the end of the 655360 bytes",
        "below_its_scratch,it wrote byte 8 before the start"
    })
    void aWriteBesideTheScratchMemoryIsCaught(String fault, String place) {
        assertThat(failureOn(2, fault)).contains("it overran its scratch memory", place);
    }

    /** Five members are the fewest with a partial sum between two levels. */
    @ParameterizedTest
    @CsvSource({"rounds_fp16,SUM.fp16()", "rounds_bf16,SUM.bf16()"})
    void roundingAtEachLevelIsCaught(String fault, String op) {
        assertThat(failureOn(5, fault)).contains("5 PEs on mapped memory", op, "partial sums are rounded to 16 bits");
    }

    /** A credit is awaited only when the window is full. */
    @ParameterizedTest
    @CsvSource({"spins_for_result", "sleeps_for_credit", "restarts_wait"})
    void aWaitOutsideTheWaiterIsCaughtWithItsLine(String fault) {
        assertThat(failureOf(ScollConformance.of(fault).teamSizes(2).deadline(Duration.ofSeconds(5)), fault))
                .contains("it waits outside the Waiter", "FaultyTree$Tree.await(FaultyTree.java:");
    }

    @ParameterizedTest
    @CsvSource({"unequal_scratch,withScratch", "unequal_made_scratch,createScratch"})
    void unequalScratchSizesAreNamed(String fault, String method) {
        assertThat(failureOn(2, fault))
                .contains("its scratch sizes differ between members: " + method, " 655488 ", " 128 ");
    }

    @TestFactory
    ScollConformance stepsPassWithoutAFault() {
        return ScollConformance.of("sound_steps").teamSizes(2);
    }

    @ParameterizedTest
    @CsvSource({"waits_in_a_step,it waits inside start or progress", "shares_state,instances share any state"})
    void aFaultOfANonBlockingAlgorithmIsNamed(String fault, String cause) {
        assertThat(failureOn(2, fault)).contains(cause);
    }

    /** The tree serves one type and operation, and is sound by default. */
    @Test
    void eachValueThatIsWorthTryingIsTested() throws Throwable {
        ScollConformance suite = ScollConformance.of("tunable_tree").teamSizes(2);
        assertThat(suite)
                .extracting(DynamicTest::getDisplayName)
                .containsExactly("tree/tunable_tree", "tree/tunable_tree:credits=0");
        suite.iterator().next().getExecutable().execute();
        assertThat(failureOf(suite, "credits=0")).contains("ints with XOR");
    }

    @Test
    void theUsersListOfComponentsIsKept() {
        for (String list : new String[] {"basic, tree", "^sm"}) {
            ScollConformance suite = ScollConformance.of("below_its_scratch").teamSizes(1);
            assertThat(failureOf(suite.with("scoll", list), "")).contains("it overran its scratch memory");
        }
    }
}
