package org.oshmem.tools;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import org.oshmem.runtime.Launchers;
import org.oshmem.tools.report.TraceFolder;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "run",
        description = "Runs a program on several PEs of this host, or as one PE of a job of mpirun or srun.",
        sortOptions = false)
final class RunCommand implements Callable<Integer> {
    @Mixin
    private JobOptions job = new JobOptions();

    @Mixin
    private CommonOptions common = new CommonOptions();

    @Option(
            names = "--trace",
            paramLabel = "DIR",
            description = "Writes a trace for oshmem report; short for --mca monitor_trace_dir DIR.")
    private @Nullable Path trace;

    @CommandLine.Spec
    private CommandLine.Model.@Nullable CommandSpec spec;

    @Parameters(index = "0", paramLabel = "PROGRAM", description = "Main.java, app.jar or a main class.")
    private String program = "";

    @Parameters(index = "1..*", paramLabel = "ARG", description = "The program's arguments.")
    private List<String> arguments = new ArrayList<>();

    @Override
    public Integer call() throws IOException, InterruptedException {
        if (trace != null) {
            traceTo(trace);
        }
        return job.launch(common, job.nPes(Runtime.getRuntime().availableProcessors()), false, program, arguments);
    }

    private void traceTo(Path folder) throws IOException {
        if (folder.toString().isBlank()) {
            throw job.usageError("--trace needs a folder's name.");
        }
        // The PEs check too, but each would say so. Under mpirun the files may be those of this job's quicker PEs.
        if (Launchers.tasksOfAnotherLauncher() == 0) {
            TraceFolder.prepareForJob(folder);
        }
        List<String> mca = requireNonNull(spec).findOption("--mca").getValue();
        mca.addAll(List.of("monitor_trace_dir", folder.toString()));
    }
}
