package org.oshmem.tools.bench;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Random;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.oshmem.MemorySpace;
import org.oshmem.runtime.mca.Rule;
import org.oshmem.runtime.mca.Setting;
import org.oshmem.spi.Collective;

class TuneFileTest {
    @Test
    void neighbouringWinsShareARuleThatEndsHalfWayToTheNextSize() {
        TrialShape world = TrialShape.of(2, 4);
        TuneFile file = new TuneFile(MemorySpace.HOST, world, List.of(world));
        file.add(
                Collective.ALLTOALL,
                Map.of(
                        world,
                        List.of(
                                new TuneFile.Verdict(8, "a/x", "b/y", 1.5),
                                new TuneFile.Verdict(64, "a/x", "b/y", 1.25),
                                new TuneFile.Verdict(1024, "a/x", null, 1),
                                new TuneFile.Verdict(4096, "a/x", "c/z", 2))));
        file.add(Collective.BARRIER, Map.of(world, List.of(new TuneFile.Verdict(0, "a/x", null, 1))));
        assertThat(file.text(List.of())).isEqualTo("""
# Written by oshmem tune for 8 PEs on 2 hosts. Give it to --tune, and keep this line.

# 1.50 times as fast as a/x at 8 B, 1.25 times as fast as a/x at 64 B
scoll_base_rule = alltoall space=host bytes=0-256 pes=8 hosts=2 pes_per_host=4 use=b/y
# 2.00 times as fast as a/x at 4 KiB
scoll_base_rule = alltoall space=host bytes=2049-8k pes=8 hosts=2 pes_per_host=4 use=c/z

# barrier: nothing beats the default.
""");
    }

    private static List<TuneFile.Verdict> won(String small, String large) {
        return List.of(new TuneFile.Verdict(8, "a/x", small, 2), new TuneFile.Verdict(64, "a/x", large, 3));
    }

    private static String text(Map<TrialShape, List<TuneFile.Verdict>> verdicts) {
        List<TrialShape> teams =
                verdicts.keySet().stream().sorted(TrialShape.ORDER.reversed()).toList();
        TuneFile file = new TuneFile(MemorySpace.HOST, teams.getFirst(), teams);
        file.add(Collective.REDUCE, verdicts);
        return file.text(List.of());
    }

    @Test
    void teamsThatAgreeShareARangeAndTheOthersKeepToTheirSize() {
        String tree = "tree/knomial radix=8";
        assertThat(text(Map.of(
                        TrialShape.of(1, 2), won(null, tree),
                        TrialShape.of(1, 6), won("b/y", tree),
                        TrialShape.of(1, 16), won("b/y", "c/z"))))
                .isEqualTo("""
# Written by oshmem tune for 16 PEs on 1 host. Give it to --tune, and keep this line.
# Teams measured: 16 PEs on 1 host; 6 PEs on 1 host; 2 PEs on 1 host.

# 2 PEs on 1 host: 3.00 times as fast as a/x at 64 B
# 6 PEs on 1 host: 3.00 times as fast as a/x at 64 B
scoll_base_rule = reduce space=host bytes=17-128 pes=2-6 hosts=1 use=tree/knomial radix=8
# 6 PEs on 1 host: 2.00 times as fast as a/x at 8 B
# 16 PEs on 1 host: 2.00 times as fast as a/x at 8 B
scoll_base_rule = reduce space=host bytes=0-16 pes=6-16 hosts=1 use=b/y
# 3.00 times as fast as a/x at 64 B
scoll_base_rule = reduce space=host bytes=17-128 pes=16 hosts=1 use=c/z
""");
    }

    @Test
    void aRangeOfHostsHoldsForOneNumberOfMembersOnEach() {
        Map<TrialShape, List<TuneFile.Verdict>> verdicts = new HashMap<>();
        Stream.of(
                        TrialShape.of(1, 4),
                        TrialShape.of(3, 1),
                        TrialShape.of(8, 1),
                        TrialShape.of(3, 4),
                        TrialShape.of(8, 4),
                        new TrialShape(33, 9, false))
                .forEach(team -> verdicts.put(team, won("b/y", "b/y")));
        assertThat(text(verdicts)
                        .lines()
                        .filter(line -> line.startsWith(Rule.PARAMETER))
                        .map(line -> line.replaceAll(".*bytes=0-128 | use=b/y", "")))
                .containsExactly(
                        "pes=4 hosts=1",
                        "pes=3-8 hosts=3-8 pes_per_host=1",
                        "pes=12-32 hosts=3-8 pes_per_host=4",
                        "pes=33 hosts=9");
    }

    @Test
    void aCallHasOneRuleIfTheNearestMeasurementsAgreeAndNoneIfNot() {
        Random random = new Random(1);
        String[] winners = {null, "b/y", "b/y", "c/z"};
        List<Integer> measured = TrialShape.ladder(32, 5).reversed();
        for (int trial = 0; trial < 20; trial++) {
            Map<TrialShape, List<TuneFile.Verdict>> verdicts = new HashMap<>();
            measured.forEach(pes ->
                    verdicts.put(TrialShape.of(1, pes), won(winners[random.nextInt(4)], winners[random.nextInt(4)])));
            List<Rule> rules = new ArrayList<>();
            text(verdicts)
                    .lines()
                    .filter(line -> line.startsWith(Rule.PARAMETER))
                    .forEach(line -> rules.addAll(Rule.parse(
                            new Setting(Rule.PARAMETER, line.split("=", 2)[1], Setting.Origin.TUNE_FILE, "test"))));
            for (int call = 4; call < 2 * 33; call++) {
                int pes = call / 2;
                int size = call % 2;
                int below =
                        measured.stream().filter(each -> each <= pes).toList().getLast();
                int above =
                        measured.stream().filter(each -> each >= pes).toList().getFirst();
                TuneFile.Verdict low = verdicts.get(TrialShape.of(1, below)).get(size);
                boolean agree = Objects.equals(
                        low.better(),
                        verdicts.get(TrialShape.of(1, above)).get(size).better());
                assertThat(rules.stream()
                                .filter(rule ->
                                        rule.pes().contains(pes) && rule.bytes().contains(low.bytes()))
                                .map(Rule::use)
                                .toList())
                        .isEqualTo(
                                Stream.ofNullable(agree ? low.better() : null).toList());
            }
        }
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            quoteCharacter = '`',
            value = {
                "tree/knomial radix=8|tree/knomial radix=8",
                "=1+1/x|'=1+1/x",
                "-a/x|'-a/x",
                "` @a/x`|' @a/x",
                "+a/x,\"y\"|\"'+a/x,\"\"y\"\"\"",
                "a/x;=1|\"a/x;=1\""
            })
    void anAlgorithmsNameStaysOneFieldOfText(String name, String field) {
        TuneCsv csv = new TuneCsv(MemorySpace.HOST);
        csv.add(
                "alltoall",
                64,
                TrialShape.of(2, 3),
                "final1",
                Map.of("a/x", new double[] {30, 40, 90}, name, new double[] {10, 20, 30}),
                "a/x");
        assertThat(csv.text().lines())
                .hasSize(3)
                .contains(
                        "alltoall,host,64,6,2,a/x,true,final1,40.0,30.0,90.0,1.000,1.000,1.000",
                        "alltoall,host,64,6,2," + field + ",false,final1,20.0,10.0,30.0,3.000,2.000,3.000");
    }

    @ParameterizedTest
    @CsvSource({"1.02,1.05,1.1,true", "0.99,1.3,1.6,false", "1.01,1.03,1.04,false"})
    void aLeadWithinTheNoiseKeepsTheDefault(double low, double median, double high, boolean wins) {
        assertThat(TuneJudge.isBeyondNoise(new Spread(low, median, high))).isEqualTo(wins);
    }
}
