package org.oshmem.testkit;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestFactory;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Runs the suites on plugins with known bugs, each of which they must find. */
class SuitesTest {
    private static void runAll(Iterable<DynamicTest> suite, String name) throws Throwable {
        for (DynamicTest test : suite) {
            if (test.getDisplayName().endsWith(name)) {
                test.getExecutable().execute();
            }
        }
    }

    static String failureOf(Iterable<DynamicTest> suite, String name) {
        Throwable thrown = catchThrowable(() -> runAll(suite, name));
        assertThat(thrown).isInstanceOf(AssertionError.class);
        return thrown.getMessage();
    }

    @TestFactory
    ScollConformance theDirectFormPassesWithoutAFault() {
        return ScollConformance.of("sound_direct").teamSizes(1, 2, 3, 4);
    }

    @TestFactory
    ScollConformance theMailboxFormPassesWithoutAFault() {
        return ScollConformance.of("sound_mailbox").teamSizes(1, 2, 3, 4);
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "no_quiet|under chaos: alltoall of",
                "no_fence|under chaos: alltoall of",
                "early_reuse|: alltoall of",
                "past_the_end|1 PE on mapped memory: alltoall of 0",
                "powers_of_two|3 PEs on mapped memory: alltoall of 1 byte"
            })
    void aFaultyAlgorithmIsCaughtInASmallCase(String fault, String smallest) {
        assertThat(failureOf(ScollConformance.of(fault), fault))
                .contains(
                        "faulty/" + fault + " does not conform",
                        smallest,
                        "of dest after alltoall",
                        "mvn verify -Dtest=SuitesTest");
    }

    @TestFactory
    ScollConformance theFormsForAnySpansPassWithoutAFault() {
        return ScollConformance.of("sound_spans").teamSizes(1, 2, 3);
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "equal_blocks|: gather of",
                "writes_everywhere|: gather of",
                "first_root|root 1",
                "largest_block|: scatter of",
                "reduces_everywhere|: reduce_to of",
                "needs_regions|not symmetric has no regions",
                "needs_address|on spans",
                "clears_dest|on spans in place"
            })
    void aFaultWithRootsOrSpansIsCaught(String fault, String symptom) {
        assertThat(failureOf(ScollConformance.of(fault), fault))
                .contains("spans/" + fault + " does not conform", symptom);
    }

    @Test
    void thePrintedCommandReplaysTheCase() {
        String message = failureOf(ScollConformance.of("powers_of_two"), "");
        System.setProperty(Search.REPLAY, message.substring(message.lastIndexOf('=') + 1));
        try {
            assertThat(ScollConformance.of("faulty")).hasSize(1);
            // Which PE is the first to see the wrong byte is up to the threads.
            assertThat(failureOf(ScollConformance.of("faulty"), "").replaceFirst("PE \\d threw.*", ""))
                    .isEqualTo(message.replaceFirst("PE \\d threw.*", ""));
        } finally {
            System.clearProperty(Search.REPLAY);
        }
    }

    @Test
    void whatNeverRanDoesNotPass() {
        assertThat(failureOf(ScollConformance.of("brock"), "")).contains("brock never ran", "On offer: ");
        assertThat(failureOf(ScollConformance.of("no_quiet").with("scoll_base_rule", "use=basic"), ""))
                .contains("faulty/no_quiet never ran");
        assertThat(failureOf(SpmlConformance.of("faulty").beside("sm"), "/elements"))
                .contains("spml faulty never ran");
    }

    @ParameterizedTest
    @CsvSource({
        "short,/transfers,of the remote memory after i",
        "no_fence,/fence,a flag overtook the put before its fence"
    })
    void aFaultyTransportIsCaught(String fault, String test, String message) {
        assertThat(failureOf(
                        SpmlConformance.of("faulty")
                                .beside("sm", "chaos")
                                .with("spml_chaos_seed", "1")
                                .with("spml_faulty_fault", fault),
                        test))
                .contains(message);
    }
}
