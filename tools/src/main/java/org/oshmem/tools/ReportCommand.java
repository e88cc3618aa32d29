package org.oshmem.tools;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import org.oshmem.ShmemException;
import org.oshmem.tools.report.JobSummary;
import org.oshmem.tools.report.JoinedTimeline;
import org.oshmem.tools.report.ReportPage;
import org.oshmem.tools.report.TraceFolder;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "report",
        description = "Turns the trace of oshmem run --trace into one HTML page.",
        sortOptions = false)
final class ReportCommand implements Callable<Integer> {
    @Option(
            names = {"-o", "--output"},
            paramLabel = "FILE",
            description = "The page to write; DIR/report.html by default.")
    private @Nullable Path output;

    @Option(
            names = "--perfetto",
            paramLabel = "FILE",
            description = "Also joins all PEs' timelines into one file for Perfetto, on one clock.")
    private @Nullable Path perfetto;

    @Mixin
    private CommonOptions common = new CommonOptions();

    @Parameters(paramLabel = "DIR", description = "The trace's folder.")
    private Path folder = Path.of("");

    @Override
    public Integer call() throws IOException {
        common.load(common.classPath());
        TraceFolder trace = TraceFolder.open(folder);
        Path page = output != null ? output : folder.resolve("report.html");
        TraceFolder.checkOutput(page);
        if (perfetto != null) {
            TraceFolder.checkOutput(perfetto);
            if (perfetto.toAbsolutePath()
                    .normalize()
                    .equals(page.toAbsolutePath().normalize())) {
                throw new ShmemException(page + " cannot be both the page and the file for Perfetto.");
            }
        }
        JobSummary job = JobSummary.read(trace);
        job.caveats().forEach(caveat -> System.err.println("oshmem: " + caveat));
        Files.write(page, ReportPage.of(job).getBytes(UTF_8));
        System.out.println(page);
        if (perfetto != null) {
            JoinedTimeline.write(job, perfetto);
            System.out.println(perfetto);
        }
        return 0;
    }
}
