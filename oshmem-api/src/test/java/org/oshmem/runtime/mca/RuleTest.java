package org.oshmem.runtime.mca;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.oshmem.MemorySpace;
import org.oshmem.mca.McaException;
import org.oshmem.spi.Candidate;
import org.oshmem.spi.Collective;

class RuleTest {
    private static List<Rule> parse(String text) {
        return Rule.parse(new Setting(Rule.PARAMETER, text, Setting.Origin.COMMAND_LINE, "the test"));
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "reduce,broadcast space=host bytes=1k-4k pes=8 hosts=2-inf use=sm/direct",
                "  Allreduce , BCAST\tspace = HOST bytes = 1024 - 4K pes= 8-8 hosts=2- use = sm / direct ;"
            })
    void spacingCaseAndMpiNamesMakeNoDifference(String text) {
        assertThat(parse(text)).singleElement().satisfies(rule -> {
            assertThat(rule.collectives()).containsExactly(Collective.REDUCE, Collective.BROADCAST);
            assertThat(rule.space()).isEqualTo(MemorySpace.HOST);
            assertThat(rule.bytes()).isEqualTo(new Rule.Range(1024, 4096));
            assertThat(rule.pes()).isEqualTo(new Rule.Range(8, 8));
            assertThat(rule.hosts()).isEqualTo(new Rule.Range(2, Long.MAX_VALUE));
            assertThat(rule.use()).isEqualTo("sm/direct");
        });
    }

    @Test
    void whatARuleLeavesOutMatchesEverything() {
        List<Rule> rules = parse("use=sm;;alltoall space=device use=sm");
        assertThat(rules)
                .extracting(rule -> rule.covers(Collective.ALLTOALL, MemorySpace.DEVICE))
                .containsExactly(true, true);
        assertThat(rules)
                .extracting(rule -> rule.covers(Collective.ALLTOALL, MemorySpace.HOST))
                .containsExactly(true, false);
        assertThat(rules)
                .extracting(rule -> rule.covers(Collective.REDUCE, MemorySpace.DEVICE))
                .containsExactly(true, false);
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "altoall use=sm | did you mean alltoall?",
                "byte=8 use=sm | did you mean bytes?",
                "space=gpu use=sm | is not one of host, device",
                "alltoall | needs use=",
                "use=a/b/c | needs use=",
                "use=a use=b | has use= twice",
                "bytes=8-4 use=sm | ends before it starts",
                "pes=many use=sm | is not a number or a range",
                "bytes=-4 use=sm | is not a number or a range"
            })
    void aMistakeIsNamedWithItsSource(String text, String message) {
        assertThatThrownBy(() -> parse(text))
                .isInstanceOf(McaException.class)
                .hasMessageContaining(message)
                .hasMessageEndingWith("(set in the test).");
    }

    @Test
    void aRuleForAnAlgorithmThatNobodyOffersIsRefused() {
        Registry registry = TestRegistry.of(
                Map.of(),
                List.of(TestRegistry.scoll("sm", 1, List.of(Candidate.of("direct", Collective.ALLTOALL, _ -> null)))));
        assertThat(registry.parseRules("use=direct", "the test")).hasSize(1);
        assertThatThrownBy(() -> registry.parseRules("use=sm/dierct", "the test"))
                .hasMessageContaining("did you mean sm/direct?");
        assertThatThrownBy(() -> registry.parseRules("reduce use=sm/direct", "the test"))
                .isInstanceOf(McaException.class);
    }
}
