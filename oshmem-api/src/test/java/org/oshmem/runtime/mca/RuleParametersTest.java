package org.oshmem.runtime.mca;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.oshmem.ElementType;
import org.oshmem.MemorySpace;
import org.oshmem.Op;
import org.oshmem.mca.McaException;
import org.oshmem.spi.Candidate;
import org.oshmem.spi.Collective;

/** Rules that set an algorithm's parameters, match a call's elements or a team's hosts, or can never win. */
class RuleParametersTest {
    private static final Candidate KNOMIAL = Candidate.tunable(
            "radix",
            4,
            List.of(2, 4, 8),
            radix -> Candidate.tunable("chunk", 64, List.of(1024), chunk -> {
                if (radix < 2) {
                    throw new IllegalArgumentException("a radix is at least 2");
                }
                return reduce("knomial").withScratch((long) radix * chunk);
            }));

    private static Candidate reduce(String name) {
        return Candidate.of(name, Collective.REDUCE, _ -> null);
    }

    private static Registry with(String rules) {
        return TestRegistry.of(
                Map.of(Rule.PARAMETER, rules),
                List.of(TestRegistry.scoll(
                        "tree",
                        9,
                        List.of(
                                reduce("floats").forElements((type, op) -> type == ElementType.FLOAT && op != Op.AVG),
                                reduce("small").forBytes(0, 64),
                                KNOMIAL,
                                reduce("ring")))));
    }

    private static Selection.Choice winner(String rules, ElementType<?> type, Op op, long bytes) {
        Registry registry = with(rules);
        assertThat(registry.warnings()).isEmpty();
        return new Selection(registry, registry.rules(), new ImaginedTeam(6, 2), MemorySpace.HOST)
                .rows(Collective.REDUCE, new Elements(type, op)).stream()
                        .filter(row -> bytes <= row.maxBytes())
                        .findFirst()
                        .orElseThrow()
                        .inLine()
                        .getFirst();
    }

    @Test
    void eachSetOfValuesIsAnAlgorithmOfItsOwn() {
        String rules =
                "bytes=0-8 use=tree/knomial RADIX = 8; use=knomial chunk=1k radix=3 bytes=9-16; bytes=17-32 use=knomial";
        assertThat(List.of(8L, 16L, 32L, 64L, 65L))
                .map(bytes -> winner(rules, ElementType.INT, Op.SUM, bytes))
                .map(choice -> choice + ": " + choice.candidate().scratchBytes())
                .containsExactly(
                        "tree/knomial radix=8: 512",
                        "tree/knomial chunk=1024 radix=3: 3072",
                        "tree/knomial: 256",
                        "tree/small: 0",
                        "tree/knomial: 256");
    }

    @Test
    void tuneIsGivenEveryCombinationOnce() {
        assertThat(KNOMIAL.variations())
                .map(Object::toString)
                .containsExactlyInAnyOrder(
                        "{radix=2}", "{radix=8}", "{chunk=1024}", "{chunk=1024, radix=2}", "{chunk=1024, radix=8}");
    }

    @Test
    void aTunableCandidateRefusesWhatWouldBeLostOrCouldNotBeSet() {
        assertThatThrownBy(KNOMIAL::onRequest).hasMessageContaining("change it inside the function");
        for (String name : List.of("bytes", "Radix", "a b", "radix")) {
            assertThatThrownBy(() -> Candidate.tunable(name, 1, List.of(), _ -> KNOMIAL))
                    .hasMessageContaining("cannot be named");
        }
        assertThat(Rule.KEYS)
                .allSatisfy(key -> assertThatThrownBy(() -> Candidate.tunable(key, 1, List.of(), _ -> KNOMIAL))
                        .hasMessageContaining(key));
    }

    @Test
    void rulesAndCandidatesMatchTheOperationAndTheType() {
        String rules = "op=max,min type=int,bf16 use=ring";
        assertThat(winner(rules, ElementType.INT, Op.MAX, 8)).hasToString("tree/ring");
        assertThat(winner(rules, ElementType.SHORT, Op.MIN.bf16(), 8)).hasToString("tree/ring");
        assertThat(winner(rules, ElementType.SHORT, Op.MIN, 8)).hasToString("tree/small");
        assertThat(winner(rules, ElementType.INT, Op.SUM, 8)).hasToString("tree/small");
        assertThat(winner(rules, ElementType.FLOAT, Op.MAX, 8)).hasToString("tree/floats");
        assertThat(winner(rules, ElementType.FLOAT, Op.AVG, 8)).hasToString("tree/small");
    }

    @Test
    void everyPairOfElementsIsFoundAtItsIndex() {
        for (Collective kind : List.of(Collective.REDUCE, Collective.GATHER)) {
            List<Elements> all = Elements.allOf(kind);
            assertThat(all)
                    .allMatch(each ->
                            all.get(Elements.indexOf(each.type(), each.op())).equals(each));
        }
    }

    @ParameterizedTest
    @CsvSource({"3,tree/ring", "1-2,tree/small", "4-inf,tree/small"})
    void aRuleMatchesThePesOnAHost(String range, String expected) {
        assertThat(winner("pes_per_host=" + range + " use=ring", ElementType.INT, Op.SUM, 8))
                .hasToString(expected);
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "use=knomial radx=8 | did you mean radix?",
                "use=ring byte=8 | did you mean bytes?",
                "use=ring spce=host | did you mean space?",
                "use=ring radix=8 | \"radix\" is not one of space",
                "use=knomial radix=2 radix=3 | has radix= twice",
                "use=knomial radix=2g | is not a number below 2g",
                "use=knomial radix=1 | tree/knomial refuses radix=1: a radix is at least 2",
                "op=summ use=ring | did you mean sum?",
                "type=half use=ring | is not one of byte, short",
                "alltoall op=sum use=ring | only a reduction or a scan has an op"
            })
    void aMistakeIsNamed(String rule, String message) {
        assertThatThrownBy(() -> with(rule)).isInstanceOf(McaException.class).hasMessageContaining(message);
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "use=ring; pes=8 bytes=1k use=knomial | the rule for ring in the test comes first",
                "use=small; bytes=65-inf use=ring; use=knomial radix=2 | the rule for ring in the test comes first",
                "op=sum,max use=ring; op=sum type=int use=knomial | the rule for ring in the test comes first",
                "bytes=1k-inf use=small | it serves none of the calls",
                "type=int use=floats | it serves none of the calls",
                "pes=2 hosts=4 use=ring | no team has so few PEs"
            })
    void aRuleThatCanNeverWinWarns(String rules, String why) {
        assertThat(with(rules).warnings()).singleElement().asString().contains("can never win: " + why);
    }

    @ParameterizedTest
    @CsvSource({
        "use=small; use=ring",
        "use=floats; use=ring",
        "pes=2-8 use=ring; pes=2-9 use=knomial",
        "type=int use=ring; use=knomial",
        "bytes=0-8 use=ring; bytes=10-inf use=ring; use=knomial"
    })
    void aRuleThatKeepsSomeCallsDoesNot(String rules) {
        assertThat(with(rules).warnings()).isEmpty();
    }
}
