package org.oshmem.tools;

import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import org.oshmem.runtime.simulation.Model;
import org.oshmem.tools.bench.TunePlan;
import org.oshmem.tools.bench.TuneProgram;
import org.oshmem.tools.model.FitProgram;
import org.oshmem.tools.model.SimulateProgram;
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

    @Option(
            names = "--simulate",
            description = "Runs the algorithms in virtual time, on a model of a machine with -n PEs on --hosts hosts.")
    private boolean simulates;

    @Option(names = "--hosts", paramLabel = "H", description = "With --simulate, the number of hosts.")
    private int hosts;

    @Option(
            names = "--fit",
            description = "Measures the model for --simulate on this job's hosts, and writes that instead of rules.")
    private boolean fits;

    @Parameters(paramLabel = "COLLECTIVE", split = ",", description = "The collectives to tune; all by default.")
    private List<String> cases = new ArrayList<>();

    @Override
    public Integer call() throws IOException, InterruptedException {
        int n = job.nPes(Math.max(2, Runtime.getRuntime().availableProcessors()));
        TunePlan plan;
        List<String> arguments;
        try {
            checkMode();
            plan = TunePlan.of(device, sizes, teams, cases, output, csv, n);
            arguments = simulates
                    ? SimulateProgram.arguments(
                            n,
                            hosts,
                            plan,
                            Model.of(common.load(common.classPath()).base()))
                    : fits ? List.of(plan.output().toString()) : plan.toArguments();
        } catch (IllegalArgumentException e) {
            throw job.usageError(String.valueOf(e.getMessage()));
        }
        if (!job.joins()) {
            plan.checkWritable();
        }
        return simulates
                ? job.launchAlone(common, SimulateProgram.PROPERTIES, SimulateProgram.class.getName(), arguments)
                : job.launch(common, n, false, (fits ? FitProgram.class : TuneProgram.class).getName(), arguments);
    }

    private void checkMode() {
        if (fits && (simulates || device || csv != null || !sizes.isEmpty() || !teams.isEmpty() || !cases.isEmpty())) {
            throw new IllegalArgumentException(
                    "--fit times no collectives, so it takes only -o and the job's options.");
        } else if (simulates && (device || !job.hasSize())) {
            throw new IllegalArgumentException(device ? "--simulate has no model of a GPU." : "--simulate needs -n.");
        } else if (simulates && !System.getProperty("os.name", "").equals("Linux")) {
            throw new IllegalArgumentException("--simulate needs Linux.");
        } else if (hosts != 0 && !simulates) {
            throw new IllegalArgumentException("--hosts needs --simulate; a real job's hosts are its launcher's.");
        }
    }
}
