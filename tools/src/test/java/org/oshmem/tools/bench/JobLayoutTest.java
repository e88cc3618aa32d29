package org.oshmem.tools.bench;

import static java.util.stream.Collectors.counting;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.nio.file.Path;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class JobLayoutTest {
    private static JobLayout layout(int nPes, int perHost) {
        return new JobLayout(IntStream.range(0, nPes).map(pe -> pe / perHost).toArray());
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "2|2||2/1",
                "8|8||8/1 3/1 2/1",
                "64|64||64/1 24/1 8/1 3/1 2/1",
                "512|32||512/16 32/1 12/1 4/1 16/16 6/6 2/2 192/6 64/2",
                "4|1||4/4 3/3 2/2",
                "10|4||10/3 4/1 3/1 2/1 3/3 2/2 8/2",
                "16|4|world,16,3,6,8,4X2,1x3|16/4 3/1 6/2 8/2 8/4"
            })
    void choosesTheTeams(int nPes, int perHost, String words, String pesOnHosts) {
        assertThat(layout(nPes, perHost).shapes(words == null ? List.of() : List.of(words.split(","))).stream()
                        .map(shape -> shape.pes() + "/" + shape.hosts())
                        .collect(joining(" ")))
                .isEqualTo(pesOnHosts);
    }

    @Test
    void theUsualTeamsOfAnyJobAreFewDisjointAndOfTheirShape() {
        Random random = new Random(1);
        for (int trial = 0; trial < 100; trial++) {
            int[] hostOf =
                    random.ints(random.nextInt(2, 60), 0, random.nextInt(1, 9)).toArray();
            JobLayout layout = new JobLayout(hostOf);
            assertThat(layout.shapes(List.of())).hasSizeBetween(1, 10);
            for (TrialShape shape : layout.shapes(List.of())) {
                List<List<Integer>> teams = layout.teams(shape);
                assertThat(teams.stream().flatMap(List::stream)).isNotEmpty().doesNotHaveDuplicates();
                for (List<Integer> team : teams) {
                    assertThat(team).hasSize(shape.pes());
                    assertThat(team.stream()
                                    .collect(groupingBy(pe -> hostOf[pe], counting()))
                                    .values())
                            .hasSize(shape.hosts())
                            .allMatch(members -> !shape.isEven() || members == shape.perHost());
                }
            }
        }
    }

    @Test
    void theUsualSizesLeaveNoGap() {
        for (int top = 3; top <= 300; top++) {
            List<Integer> sizes = TrialShape.ladder(top, 99);
            assertThat(sizes).startsWith(top).endsWith(2);
            for (int i = 1; i < sizes.size(); i++) {
                assertThat(TrialShape.of(1, sizes.get(i)).vouchesUpTo(TrialShape.of(1, sizes.get(i - 1))))
                        .as("%s", sizes)
                        .isTrue();
            }
        }
    }

    @ParameterizedTest
    @CsvSource({"4,8,false", "3,12,false", "3,16,false", "3,8,true", "5,7,true"})
    void twoSizesVouchOnlyForNearOnesOfTheirKind(int low, int high, boolean vouch) {
        assertThat(TrialShape.of(1, low).vouchesUpTo(TrialShape.of(1, high))).isEqualTo(vouch);
        assertThat(TrialShape.of(low, 3).vouchesUpTo(TrialShape.of(high, 3))).isEqualTo(vouch);
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "1|a.csv|from 2 members to the job's 8",
                "3x3|a.csv|from 2 members",
                "999999999x999999999|a.csv|from 2 members",
                "2-4|a.csv|is not a number of members",
                "''|a.csv|is not a number of members",
                "3x2|a.csv|2 of the job's 2 hosts",
                "5|a.csv|cannot be spread evenly",
                "2|alltoall|--csv needs a file",
                "2|./a.conf|the same file"
            })
    void refusesWhatCannotBeMeant(String team, Path csv, String cause) {
        assertThatThrownBy(() -> layout(8, 4)
                        .shapes(TunePlan.of(false, "", List.of(team), List.of(), Path.of("a.conf"), csv, 8)
                                .teams()))
                .hasMessageContaining(cause);
    }
}
