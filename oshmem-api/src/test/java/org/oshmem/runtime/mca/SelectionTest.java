package org.oshmem.runtime.mca;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.Function;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.oshmem.MemorySpace;
import org.oshmem.spi.Candidate;
import org.oshmem.spi.Collective;
import org.oshmem.spi.ScollComponent;

class SelectionTest {
    private static final int LARGEST = 12;
    private static final List<String> COMPONENTS_BY_PRIORITY = List.of("high", "middle", "low");

    private record Offered(String component, Candidate candidate) {
        @Override
        public String toString() {
            return component + "/" + candidate.name();
        }
    }

    private record Wish(String use, int minBytes, int maxBytes, int pes) {}

    private static Candidate candidate(String name) {
        return Candidate.of(name, Collective.ALLTOALL, _ -> null);
    }

    private static Selection select(String rules, List<ScollComponent> components) {
        return new Selection(
                TestRegistry.of(Map.of(), components),
                Rule.parse(new Setting(Rule.PARAMETER, rules, Setting.Origin.COMMAND_LINE, "the test")),
                new ImaginedTeam(4, 2),
                MemorySpace.HOST);
    }

    @Test
    void theRowsAgreeWithDecidingEachSizeByItself() {
        Random random = new Random(1);
        for (int trial = 0; trial < 60; trial++) {
            List<Offered> offered = new ArrayList<>();
            List<ScollComponent> components = new ArrayList<>();
            for (String component : COMPONENTS_BY_PRIORITY) {
                List<Candidate> candidates = new ArrayList<>();
                for (String name : List.of("a", "b")) {
                    int min = random.nextInt(LARGEST / 2);
                    Candidate candidate = candidate(name)
                            .forBytes(min, random.nextBoolean() ? Long.MAX_VALUE : random.nextInt(min, LARGEST));
                    candidates.add(random.nextInt(3) == 0 ? candidate.onRequest() : candidate);
                    offered.add(new Offered(component, candidates.getLast()));
                }
                components.addFirst(TestRegistry.scoll(component, 50 - components.size(), candidates));
            }
            List<Wish> wishes = new ArrayList<>();
            StringBuilder rules = new StringBuilder();
            for (int i = random.nextInt(4); i > 0; i--) {
                Offered target = offered.get(random.nextInt(offered.size()));
                int min = random.nextInt(LARGEST);
                Wish wish = new Wish(
                        List.of(target.toString(), target.component, target.candidate.name())
                                .get(random.nextInt(3)),
                        min,
                        random.nextInt(min, LARGEST),
                        random.nextInt(5) == 0 ? 3 : 4);
                wishes.add(wish);
                rules.append("bytes=%d-%d pes=%d hosts=2 use=%s;"
                        .formatted(wish.minBytes, wish.maxBytes, wish.pes, wish.use));
            }

            List<Selection.Row> rows = select(rules.toString(), components).rows(Collective.ALLTOALL);
            long bytes = 0;
            for (Selection.Row row : rows) {
                assertThat(row.minBytes()).isEqualTo(bytes);
                for (; bytes <= Math.min(row.maxBytes(), LARGEST); bytes++) {
                    assertThat(row.inLine().toString())
                            .as("trial %d, %d bytes, %s", trial, bytes, rules)
                            .isEqualTo(decide(offered, wishes, bytes).toString());
                }
            }
            assertThat(rows.getLast().maxBytes()).isEqualTo(Long.MAX_VALUE);
        }
    }

    /** The first rule that names a suitable candidate puts it first; the others follow by priority. */
    private static List<Offered> decide(List<Offered> offered, List<Wish> wishes, long bytes) {
        List<Offered> suitable = offered.stream()
                .filter(each -> each.candidate.minBytes() <= bytes && bytes <= each.candidate.maxBytes())
                .toList();
        Stream<Offered> requested = wishes.stream()
                .filter(wish -> wish.pes == 4 && wish.minBytes <= bytes && bytes <= wish.maxBytes)
                .flatMap(wish -> suitable.stream()
                        .filter(each -> wish.use.equals(each.toString())
                                || wish.use.equals(each.candidate.name())
                                || (wish.use.equals(each.component) && !each.candidate.isOnRequest())))
                .limit(1);
        return Stream.concat(requested, suitable.stream().filter(each -> !each.candidate.isOnRequest()))
                .distinct()
                .toList();
    }

    @Test
    void anAlgorithmOnRequestIsMadeOnlyIfARuleNamesIt() {
        List<ScollComponent> components = List.of(TestRegistry.scoll(
                "sm",
                1,
                List.of(
                        candidate("usual"),
                        candidate("rare").onRequest(),
                        candidate("gpu").streamOrdered())));
        assertThat(select("use=sm", components).choices()).hasToString("[sm/usual]");
        assertThat(select("use=rare", components).choices()).hasToString("[sm/usual, sm/rare]");
        assertThat(select("", components).offers(Collective.ALLTOALL)).hasToString("[sm/usual, sm/rare]");
    }

    @Test
    void theFingerprintShowsEveryDifferenceThatWouldConfusePeers() {
        Function<Candidate, Long> fingerprint =
                candidate -> select("", List.of(TestRegistry.scoll("sm", 1, List.of(candidate))))
                        .fingerprint();
        assertThat(fingerprint.apply(candidate("a"))).isEqualTo(fingerprint.apply(candidate("a")));
        assertThat(Stream.of(
                                candidate("a"),
                                candidate("b"),
                                candidate("a").forBytes(0, 8),
                                candidate("a").forBytes(8, Long.MAX_VALUE),
                                candidate("a").forElements((type, _) -> type.bytes() == 8),
                                Candidate.of("a", Collective.REDUCE, _ -> null))
                        .map(fingerprint))
                .doesNotHaveDuplicates();
    }
}
