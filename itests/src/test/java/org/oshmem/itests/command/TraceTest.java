package org.oshmem.itests.command;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.oshmem.ShmemException;
import org.oshmem.itests.program.Launch;
import org.oshmem.itests.program.RunningJob;
import org.oshmem.itests.program.TracePrograms;
import org.oshmem.itests.support.Browser;
import org.oshmem.itests.support.Concurrent;
import org.oshmem.itests.support.OnEveryRoute;
import org.oshmem.itests.support.Run;
import org.oshmem.itests.support.TestJob;
import org.oshmem.tools.report.JobSummary;
import org.oshmem.tools.report.ReportPage;
import org.oshmem.tools.report.TraceFolder;

/** Statistics, traces and the report. */
@Concurrent
class TraceTest {
    @TempDir
    Path folder;

    static String pageOf(Path trace) throws IOException {
        return ReportPage.of(JobSummary.read(TraceFolder.open(trace)));
    }

    @Test
    void statisticsCountCallsAndBytesByAlgorithm() throws Exception {
        assertThat(Launch.scenario("-n 3 --mca shmem_base_stats true", "TracePrograms.knownTraffic")
                        .await()
                        .err())
                .containsPattern("alltoall +sm/mailbox +3 +48 ")
                .containsPattern("put +1 +8000 ")
                .containsPattern("get +1 +800 ");
    }

    @OnEveryRoute
    void theReportHasTheTrafficAndThePeThatWasLate(String settings) throws IOException {
        TestJob.run(3, settings + " monitor_trace_dir=" + folder, TracePrograms::knownTraffic);
        assertThat(pageOf(folder))
                .contains(
                        "PE 0 to PE 1: 8,016 bytes",
                        "PE 2 to PE 1: 816 bytes",
                        "PE 1 to PE 0: 16 bytes",
                        "waited most for <b>PE 2</b>")
                .doesNotContain("incomplete");
    }

    @Test
    void aBrowserDrawsThePageAndShowsUsersNamesAsText() throws Exception {
        Path trace = folder.resolve("<b>it's&lt;"),
                page = folder.resolve("page.html"),
                joined = folder.resolve("job.json");
        ProcessBuilder job = Launch.scenarioCommand("-n 3 --trace " + trace, "TracePrograms.failWithMarkup");
        assertThat(new Run(job).await().status()).isEqualTo(1);
        assertThat(Run.oshmem("report -o " + page + " --perfetto", joined, trace)
                        .status())
                .isZero();

        String drawn = "s => [...page.querySelectorAll(s)].filter(e => e.getBoundingClientRect().width > 1).length";
        assertThat(
                        Browser.evaluate(
                                page,
                                "[['#traffic .cell', '#timeline .row', 'img, script, #origin b'].map(" + drawn
                                        + "), page.querySelectorAll('img').length, page.querySelector('#origin bdi').innerText, page.querySelector('#failure pre').innerText, page.querySelector('.verdict b').innerText].join('|')"))
                .isEqualTo("9,3,0|0|<b>it's&lt;|PE 1 aborted the job: java.io.IOException: " + TracePrograms.HOSTILE
                        + "|PE 2");
        List<String> texts = new ArrayList<>();
        try (com.fasterxml.jackson.core.JsonParser json =
                new com.fasterxml.jackson.core.JsonFactory().createParser(joined.toFile())) {
            while (json.nextToken() != null) {
                texts.add(json.getText());
            }
        }
        assertThat(texts)
                .contains(TracePrograms.HOSTILE)
                .filteredOn("alltoall"::equals)
                .hasSize(3);
        assertThat(new Run(job).await().err()).contains("already holds a trace");
    }

    @Test
    void theTraceOfAKilledJobOpens() throws Exception {
        RunningJob job = RunningJob.start(" --trace " + folder + " --mca monitor_trace_max_size 200k", 2, "runForEver");
        Run.until(() -> Files.readString(folder.resolve("pe-1-of-2.json")).contains("timeline_full"));
        job.pes().get(1).destroyForcibly();
        job.launcher().await();
        assertThat(Files.size(folder.resolve("pe-0-of-2.json")) + Files.size(folder.resolve("pe-1-of-2.json")))
                .isLessThanOrEqualTo(200 << 10);
        assertThat(Run.oshmem("report", folder).err())
                .contains(
                        "The trace of PE", "stops before the PE closed", "reached its share of monitor_trace_max_size");
        assertThat(folder.resolve("report.html")).content().contains("PE 1 was killed by SIGKILL");
    }

    /** A copy of the stored trace, which {@link TracePrograms#knownTraffic} wrote. It must stay as it is. */
    static Path copyOfVersion1(Path to) throws IOException {
        for (java.io.File file : Run.CHECKOUT
                .resolve("itests/src/test/resources/trace-1")
                .toFile()
                .listFiles()) {
            Files.copy(file.toPath(), to.resolve(file.getName()));
        }
        return to;
    }

    @Test
    void version1OpensWholeAndCutAtAnyByte() throws IOException {
        Path file = copyOfVersion1(folder).resolve("pe-1-of-3.json");
        String whole = pageOf(folder), text = Files.readString(file);
        assertThat(whole).contains("PE 0 to PE 1: 8,016 bytes", "waited most for <b>PE 2</b>");
        for (int length = 0; length < text.indexOf("pe_closed"); length++) {
            Files.writeString(file, text.substring(0, length));
            assertThat(pageOf(folder)).contains("This trace is incomplete", "PE 0 to PE 1: 8,016 bytes");
        }
        Files.writeString(
                file,
                "\uFEFF"
                        + text.replace("\n", "\r\n")
                                .replace(",\"", ",\t\"")
                                .replace("\"bytes\"", "\"later\":[{}],\"bytes\""));
        assertThat(pageOf(folder)).isEqualTo(whole);
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "\"version\":1|\"version\":2|pe-1-of-3.json:1: the trace has version 2",
                "\"pe\":1|\"pe\":2|not what its name says",
                "\"dur\":|\"dur\":-|\"dur\" is -",
                "\"dur\":|\"x\":[[[[[[[[[[[[[[[[[[[[]]]]]]]]]]]]]]]]]]]],\"dur\":|nesting depth"
            })
    void aWrongFileIsRefusedWithItsLine(String right, String wrong, String message) throws IOException {
        Path file = copyOfVersion1(folder).resolve("pe-1-of-3.json");
        Files.writeString(file, Files.readString(file).replace(right, wrong));
        assertThatThrownBy(() -> pageOf(folder))
                .isInstanceOf(ShmemException.class)
                .hasMessageContaining(message);
    }
}
