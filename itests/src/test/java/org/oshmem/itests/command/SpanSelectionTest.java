package org.oshmem.itests.command;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.oshmem.Op;
import org.oshmem.Shmem;
import org.oshmem.Span;
import org.oshmem.itests.fake.CountingComponent;
import org.oshmem.itests.support.TestJob;

/** Which algorithms serve calls on spans, and what a trace says of those calls. */
class SpanSelectionTest {
    private static final Pattern RECORD =
            Pattern.compile("\"ph\":\"X\",\"name\":\"(\\w+)\".*\"bytes\":(\\d+),\"algorithm\":\"([\\w/]+)\"");

    @TempDir
    Path folder;

    private Path trace(int nPes, String lines, Shmem.Program program) throws IOException {
        Path file = Files.writeString(folder.resolve("params.conf"), lines.replace(" & ", "\n"));
        Path trace = folder.resolve("trace");
        TestJob.run(nPes, "mca_base_param_files=" + file + " monitor_trace_dir=" + trace, program);
        return trace;
    }

    /** PE 0's collectives other than barriers, each as its name, its bytes and its algorithm. */
    private List<String> served(String lines, Shmem.Program program) throws IOException {
        return RECORD.matcher(Files.readString(trace(2, lines, program).resolve("pe-0-of-2.json")))
                .results()
                .map(record -> record.group(1) + " " + record.group(2) + " " + record.group(3))
                .filter(call -> !call.startsWith("barrier"))
                .toList();
    }

    private static Span<Long> longs(int length) {
        return Span.of(new long[length]);
    }

    @Test
    void aRuleGivesJavaArraysToAPluginThatKnowsOnlySymmetricOnes() throws IOException {
        CountingComponent.CALLS.set(0);
        assertThat(served("scoll_counting_priority = 0 & scoll_base_rule = use=counting", shmem -> {
                    long me = shmem.myPe();
                    long[] data = {me, 10 + me, 20 + me, 30 + me}, spaced = new long[8];
                    shmem.world().alltoall(Span.of(data), Span.of(data), 2);
                    assertThat(data).containsExactly(20 * me, 20 * me + 10, 20 * me + 1, 20 * me + 11);
                    shmem.world().alltoalls(Span.of(spaced), Span.of(data), 2, 1, 2);
                    assertThat(spaced).containsExactly(me, 0, 10 + me, 0, 20 + me, 0, 30 + me, 0);
                }))
                .as("the algorithm to which it passes the calls gets the credit")
                .containsExactly("alltoall 16 sm/mailbox", "alltoall 16 sm/mailbox");
        assertThat(CountingComponent.CALLS).as("two calls on two PEs").hasValue(4);
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "scoll = basic|basic/binomial|basic/binomial|basic/binomial",
                "scoll = basic & scoll_basic_gather_alg = 0 & scoll_basic_reduce_to_alg = chain"
                        + "|basic/central_counter|basic/binomial|basic/chain",
                "scoll = basic & scoll_basic_buffer_size = 1k|basic/central_counter|basic/central_counter|basic/binomial",
                "scoll = basic & scoll_base_rule = use=ring|basic/binomial|basic/binomial|basic/binomial",
                "scoll_base_rule = scatter use=central_counter; gather,reduce_to use=basic"
                        + "|basic/binomial|basic/central_counter|basic/binomial"
            })
    void parametersAndRulesChooseTheRootedAlgorithms(String lines, String gather, String scatter, String reduceTo)
            throws IOException {
        assertThat(served(lines, shmem -> {
                    shmem.world().gather(longs(200), longs(100), 100, 1);
                    shmem.world().scatter(longs(100), longs(200), 100, 0);
                    shmem.world().reduceTo(Op.SUM, longs(100), longs(100), 100, 1);
                }))
                .containsExactly("gather 800 " + gather, "scatter 800 " + scatter, "reduce_to 800 " + reduceTo);
    }

    @Test
    void aStagedCallIsChosenAndReportedPieceByPiece() throws IOException {
        List<String> pieces = served(
                "scoll_base_rule = reduce bytes=0-8 use=basic/linear; reduce use=basic/ring",
                shmem -> shmem.world().reduce(Op.SUM, longs((1 << 19) + 1)));
        assertThat(pieces.getLast()).isEqualTo("reduce 8 basic/linear");
        assertThat(pieces.subList(0, pieces.size() - 1)).isNotEmpty().allMatch(call -> call.endsWith("basic/ring"));
        assertThat(pieces.stream()
                        .mapToLong(call -> Long.parseLong(call.split(" ", -1)[1]))
                        .sum())
                .isEqualTo((4 << 20) + 8);
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "scoll_base_rule = gather,scatter use=central_counter"})
    void theReportHasTheTrafficOfUnequalBlocks(String lines) throws IOException {
        Path trace = trace(3, lines, shmem -> {
            long[] counts = {0, 100, 200_000};
            shmem.world().gather(longs(200_100), longs(200_000), counts, 1);
            shmem.world().scatter(longs(200_000), longs(200_100), counts, 0);
            shmem.world().reduceTo(Op.SUM, longs(10), longs(10), 10, 0);
        });
        // The counts add 8 bytes between any two PEs three times, and 24 from the scatter's root.
        assertThat(TraceTest.pageOf(trace))
                .contains(
                        "PE 2 to PE 1: 1,600,024 bytes",
                        "PE 0 to PE 2: 1,600,048 bytes",
                        "PE 0 to PE 1: 848 bytes",
                        "PE 1 to PE 0: 104 bytes",
                        "PE 1 to PE 2: 24 bytes");
        assertThat(Files.readAllLines(trace.resolve("pe-1-of-3.json")))
                .filteredOn(line -> line.contains("\"root\":true"))
                .isNotEmpty()
                .allMatch(line -> line.contains("\"gather\""));
    }

    /** In the stored trace, PE 2 enters an all-to-all a second after the others. */
    @ParameterizedTest
    @CsvSource({"gather,0,true", "gather,2,false", "reduce_to,1,true", "scatter,2,true", "scatter,0,false"})
    void aLatePeIsBlamedOnlyIfOthersNeedItsData(String kind, int root, boolean isBlamed) throws IOException {
        TraceTest.copyOfVersion1(folder);
        for (int pe = 0; pe < 3; pe++) {
            Path file = folder.resolve("pe-" + pe + "-of-3.json");
            String text = Files.readString(file).replace("\"alltoall\"", '"' + kind + '"');
            Files.writeString(file, pe == root ? text.replace("\"number\"", "\"root\":true,\"number\"") : text);
        }
        assertThat(TraceTest.pageOf(folder).contains("waited most for <b>PE 2</b>"))
                .isEqualTo(isBlamed);
    }
}
