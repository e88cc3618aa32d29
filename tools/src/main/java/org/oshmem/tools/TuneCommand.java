package org.oshmem.tools;

import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import org.oshmem.tools.bench.TunePlan;
import org.oshmem.tools.bench.TuneProgram;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "tune",
        description = "Times every algorithm on offer, and writes rules for those that beat the defaults.",
        sortOptions = false)
final class TuneCommand implements Callable<Integer> {
    @Option(
            names = {"-o", "--output"},
            required = true,
            paramLabel = "FILE",
            description = "The file to write, for --tune. It is replaced only when the run has ended well.")
    private Path output = Path.of("");

    @Mixin
    private JobOptions job = new JobOptions();

    @Mixin
    private CommonOptions common = new CommonOptions();

    @Option(
            names = "--device",
            description =
                    "Tunes for GPU arrays, by the time of blocking calls. Add --threads if the program's PEs are threads.")
    private boolean device;

    @Option(
            names = "--sizes",
            paramLabel = "SIZES",
            description = "MIN:MAX for the usual sizes in that range, or a list such as 8,256,4k.")
    private String sizes = "";

    @Option(
            names = "--teams",
            paramLabel = "SIZE",
            split = ",",
            description = "The teams to measure: a number of members, 4x2 for 4 hosts with 2 members each, or world."
                    + " By default the world and a few sizes of sub-teams.")
    private List<String> teams = new ArrayList<>();

    @Option(names = "--csv", paramLabel = "FILE", description = "Also writes all measurements to this file.")
    private @Nullable Path csv;

    @Parameters(paramLabel = "COLLECTIVE", split = ",", description = "The collectives to tune; all by default.")
    private List<String> cases = new ArrayList<>();

    @Override
    public Integer call() throws IOException, InterruptedException {
        int n = job.nPes(Math.max(2, Runtime.getRuntime().availableProcessors()));
        TunePlan plan;
        try {
            plan = TunePlan.of(device, sizes, teams, cases, output, csv, n);
        } catch (IllegalArgumentException e) {
            throw job.usageError(String.valueOf(e.getMessage()));
        }
        if (!job.joins()) {
            plan.checkWritable();
        }
        return job.launch(common, n, false, TuneProgram.class.getName(), plan.toArguments());
    }
}
