package org.oshmem.tools;

import static java.nio.charset.StandardCharsets.UTF_16LE;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.oshmem.ShmemException;
import org.oshmem.tools.report.JobSummary;
import org.oshmem.tools.report.JoinedTimeline;
import org.oshmem.tools.report.ReportPage;
import org.oshmem.tools.report.TraceFolder;

/** The report's rows by call site, from traces whose times are made up, and from one that an earlier release wrote. */
class ReportSitesTest {
    private static final Path RELEASED =
            Path.of(System.getProperty("oshmem.checkout"), "itests/src/test/resources/trace-1");

    @TempDir
    Path folder;

    private String page() throws IOException {
        return ReportPage.of(JobSummary.read(TraceFolder.open(folder)));
    }

    /** The rows, with a bar between the cells. */
    private List<String> rows() throws IOException {
        return page().lines()
                .filter(line -> line.startsWith("<tr><td><bdi>"))
                .map(line -> line.replaceAll("</table>.*", "")
                        .replace("<td>", "|")
                        .replaceAll("<[^>]*>", "")
                        .substring(1))
                .toList();
    }

    private void write(int pe, int nPes, int clock, String... records) throws IOException {
        Files.writeString(
                folder.resolve("pe-" + pe + "-of-" + nPes + ".json"),
                "[{'name':'oshmem_trace','args':{'version':1,'pe':%d,'pes':%d,'clock':%d,'originNanos':0,'originUnixMicros':0}},\n%s]"
                        .formatted(pe, nPes, clock, String.join(",\n", records))
                        .replace('\'', '"'));
    }

    private static String site(int id, int line) {
        return "{'name':'call_site','args':{'site':%d,'class':'A','method':'f','file':'A.java','line':%d}}"
                .formatted(id, line);
    }

    private static String call(String name, int start, int duration, int bytes, String more) {
        return "{'ph':'X','name':'%s','cat':'host','ts':%d,'dur':%d,'args':{'bytes':%d%s}}"
                .formatted(name, start, duration, bytes, more);
    }

    private static String of(int members, int number) {
        return ",'algorithm':'t/k radix=8','team':0,'first':0,'members':" + members + ",'number':" + number
                + ",'site':0";
    }

    /** Each PE calls from a line of its own. PE 0 is the root, and comes at 100; PE 1 comes at 0, and PE 2 at 300. */
    @ParameterizedTest
    @CsvSource({
        "reduce,310 310 310,200 µs|10 µs;300 µs|10 µs;0 ns|10 µs,PE 2,500 µs",
        "broadcast,105 110 302,0 ns|5 µs;100 µs|10 µs;0 ns|2 µs,PE 0,100 µs",
        "broadcast,320 110 310,200 µs|20 µs;100 µs|10 µs;0 ns|10 µs,PE 0,100 µs",
        "gather,307 3 304,200 µs|7 µs;0 ns|3 µs;0 ns|4 µs,PE 2,200 µs",
        "inscan,101 102 303,0 ns|1 µs;100 µs|2 µs;0 ns|3 µs,,"
    })
    void waitingLastsUntilTheLastMemberThatComesDuringTheCall(
            String name, String ends, String splits, String blamed, String caused) throws IOException {
        int[] starts = {100, 0, 300};
        for (int pe = 0; pe < 3; pe++) {
            int duration = Integer.parseInt(ends.split(" ", -1)[pe]) - starts[pe];
            String more = of(3, 1) + ",'root':" + (pe == 0);
            write(pe, 3, 0, site(0, pe + 1), call(name, starts[pe], duration, 8, more));
        }
        List<String> rows = rows().stream().sorted().toList();
        for (int pe = 0; pe < 3; pe++) {
            assertThat(rows.get(pe))
                    .startsWith("A.java:" + (pe + 1) + " A.f|" + name + "|t/k radix=8|8 B|1|")
                    .contains("%|" + splits.split(";", -1)[pe] + "|");
        }
        assertThat(page())
                .contains(blamed == null ? "No PE was seen to wait" : "waited most for <b>" + blamed)
                .contains(caused == null ? "" : "<td>" + caused + "<td class='quiet'>in 1 call");
    }

    @Test
    void hostsWithClocksFarApartGiveTheSameSplit() throws IOException {
        for (int pe = 0; pe < 2; pe++) {
            int ahead = pe * 7_000_000;
            write(
                    pe,
                    2,
                    pe,
                    site(0, 1),
                    call("barrier", ahead, 4, 0, of(2, 1)),
                    call("reduce", ahead + 100 + 500 * pe, 520 - 500 * pe, 8, of(2, 2)),
                    // The root is early, so all of the reader's time is the network's.
                    call("broadcast", ahead + 1000 + 50 * pe, 1 + 79 * pe, 8, of(2, 3) + ",'root':" + (pe == 0)));
        }
        assertThat(rows())
                .startsWith(
                        "A.java:1 A.f|reduce|t/k radix=8|8 B|2|540 µs|86%|500 µs|40 µs|20 µs",
                        "A.java:1 A.f|broadcast|t/k radix=8|8 B|2|81 µs|13%|0 ns|81 µs|40.5 µs");
    }

    @Test
    void aCallThatOneMemberLacksIsNotSplit() throws IOException {
        write(0, 2, 0, site(0, 1), call("reduce", 0, 30, 8, of(2, 1)), call("reduce", 50, 60, 8, of(2, 2)));
        write(1, 2, 0, site(0, 1), call("reduce", 20, 10, 8, of(2, 1)));
        assertThat(rows()).containsExactly("A.java:1 A.f|reduce|t/k radix=8|8 B|3|100 µs|100%|20 µs*|20 µs*|10 µs");
    }

    @Test
    void callsWithoutASiteAreSharedOutWithinTheirSize() throws IOException {
        write(
                0,
                1,
                0,
                site(0, 1),
                site(1, 2),
                call("put", 0, 1, 8, ",'site':0,'oneIn':7"),
                call("put", 1, 10, 5, ",'site':1,'oneIn':3"),
                String.join(",", Collections.nCopies(6, call("put", 20, 1, 8, ""))),
                String.join(",", Collections.nCopies(2, call("put", 30, 10, 5, ""))),
                call("put", 50, 43, 9, ",'site':0"),
                site(0, 3),
                call("put", 100, 11, 12, ",'site':0"),
                call("put", 200, 9, 4096, ""));
        assertThat(rows())
                .containsExactly(
                        "A.java:1 A.f|put||9 B|1|43 µs|43%|–|–|–",
                        "A.java:2 A.f|put||5 B|≈ 3|≈ 30 µs|30%|–|–|–",
                        "A.java:3 A.f|put||12 B|1|11 µs|11%|–|–|–",
                        "(not recorded) |put||4 KiB|1|9 µs|9%|–|–|–",
                        "A.java:1 A.f|put||8 B|≈ 7|≈ 7 µs|7%|–|–|–");
    }

    @Test
    void manySitesAreFoldedAndThenSummed() throws IOException {
        write(
                0,
                1,
                0,
                IntStream.range(0, 520)
                        .mapToObj(i -> site(0, i + 1) + "," + call("put", i, 1, 8, ",'site':0"))
                        .toArray(String[]::new));
        assertThat(page()).contains("485 more, with 485 µs", "The remaining 20 took 20 µs");
    }

    @Test
    void usersNamesStayText() throws IOException {
        String names = "{'name':'call_site','args':{'site':0,'class':'<b>{}','method':'<init>','file':'%s','line':%d}}";
        String put = call("put", 0, 1, 8, ",'site':0");
        write(0, 1, 0, names.formatted("</table><img src=x>&lt;\\u0000", 3), put, names.formatted("", 0), put);
        assertThat(page()).doesNotContain("<img", "<init>", "<b>{}");
        assertThat(rows())
                .map(row -> row.substring(0, row.indexOf('|')))
                .containsExactly(
                        "&#60;/table&#62;&#60;img src=x&#62;&#38;lt;\uFFFD:3 &#60;b&#62;{}.&#60;init&#62;",
                        "&#60;b&#62;{} &#60;b&#62;{}.&#60;init&#62;");
    }

    @Test
    void oneTimelinesSitesDoNotServeAnother() throws IOException {
        write(0, 2, 0, site(0, 1));
        write(1, 2, 0, call("put", 0, 1, 8, ",'site':0"));
        assertThatThrownBy(this::page)
                .isInstanceOf(ShmemException.class)
                .hasMessageContaining("pe-1-of-2.json:2: no earlier call_site record defines site 0");
    }

    private void copyReleased(int nuls) throws IOException {
        for (File file : RELEASED.toFile().listFiles()) {
            byte[] bytes = Files.readAllBytes(file.toPath());
            Files.write(folder.resolve(file.getName()), Arrays.copyOf(bytes, bytes.length + nuls));
        }
    }

    private String joined() throws IOException {
        JoinedTimeline.write(JobSummary.read(TraceFolder.open(folder)), folder.resolve("job.json"));
        return Files.readString(folder.resolve("job.json"));
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 2, 3, 4096, 70_001})
    void aReleasedTraceOpensWholeWithATailOfNuls(int nuls) throws IOException {
        copyReleased(0);
        String page = page(), joined = joined();
        assertThat(rows().getFirst())
                .isEqualTo("(not recorded) |alltoall|sm/mailbox|16 B|3|2 s|100%|2 s|2.93 ms|975 µs");
        copyReleased(nuls);
        assertThat(page()).isEqualTo(page).doesNotContain("incomplete");
        assertThat(joined()).isEqualTo(joined);
    }

    @Test
    void nulsAfterACutReadAsTheCutAlone() throws IOException {
        copyReleased(0);
        Path file = folder.resolve("pe-1-of-3.json");
        byte[] whole = Files.readAllBytes(file);
        for (int length = 0; length < whole.length; length += length < 4 ? 1 : 29) {
            byte[] cut = Arrays.copyOf(whole, length);
            Files.write(file, cut);
            String page = page();
            Files.write(file, Arrays.copyOf(cut, 4096));
            assertThat(page()).as("cut at %d", length).isEqualTo(page);
        }
    }

    @Test
    void otherNulsAreNoTail() throws IOException {
        copyReleased(0);
        Path file = folder.resolve("pe-1-of-3.json");
        String page = page(), text = Files.readString(file);
        Files.writeString(file, "\uFEFF" + text.strip(), UTF_16LE);
        assertThat(page()).isEqualTo(page);
        Files.writeString(file, text.replace("{\"ph\":\"i\"", "\0\0\0{\"ph\":\"i\""), UTF_8);
        assertThatThrownBy(this::page).isInstanceOf(ShmemException.class).hasMessageContaining("pe-1-of-3.json:7: ");
    }
}
