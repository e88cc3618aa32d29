package org.oshmem.tools;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Stack;
import org.jspecify.annotations.Nullable;
import org.oshmem.runtime.Launchers;
import org.oshmem.runtime.mca.Sources;
import org.oshmem.tools.launch.Binding;
import org.oshmem.tools.launch.Debugging;
import org.oshmem.tools.launch.Jdk;
import org.oshmem.tools.launch.JobFolder;
import org.oshmem.tools.launch.JobPlan;
import org.oshmem.tools.launch.Joiner;
import org.oshmem.tools.launch.Launcher;
import org.oshmem.tools.launch.UserProgram;
import picocli.CommandLine;
import picocli.CommandLine.Option;

/** The options of the subcommands that start a job. Open MPI's spellings work too. */
final class JobOptions {
    @Option(
            names = {"-n", "--np", "-np", "--n", "-c"},
            paramLabel = "N",
            description =
                    "The number of PEs, up to " + JobPlan.MAX_PES
                            + ". More than there are cores is fine. Without it, under mpirun or srun, the command joins that job.")
    private @Nullable Integer nPes;

    @Option(
            names = "--threads",
            description = "Makes the PEs threads of one JVM, not processes. Best for PEs that share a GPU.")
    private boolean threads;

    @Option(
            names = {"--bind-to", "-bind-to"},
            paramLabel = "core|numa|none",
            converter = BindingName.class,
            description = "Keeps each PE on a core or in a NUMA node. By default none: the kernel places them.")
    private Binding binding = Binding.NONE;

    @Option(
            names = "-x",
            paramLabel = "VAR[=VALUE]",
            description = "Sets an environment variable for the PEs, which also inherit all of this command's.")
    private List<String> variables = new ArrayList<>();

    @Option(
            names = "-D",
            paramLabel = "NAME=VALUE",
            mapFallbackValue = "",
            description = "Sets a system property for the PEs.")
    private Map<String, String> properties = new LinkedHashMap<>();

    @Option(
            names = "-J",
            paramLabel = "OPTION",
            parameterConsumer = AnyWord.class,
            description = "Gives an option to each PE's JVM, such as -J-Xmx2g.")
    private List<String> jvmOptions = new ArrayList<>();

    @Option(names = "--tag-output", description = "Starts each line with the PE that printed it.")
    private boolean tagOutput;

    @Option(
            names = "--timeout",
            paramLabel = "SECONDS",
            description = "Ends the job after this long, with status 110 and a report of what each PE is doing.")
    private long timeout;

    @Option(
            names = "--debug",
            paramLabel = "PE[:PORT]",
            description = "Makes that PE wait for a debugger on 127.0.0.1, by default on port " + Debugging.USUAL_PORT
                    + ". Turns all timeouts off.")
    private List<String> debugged = new ArrayList<>();

    @Option(
            names = "--java-home",
            paramLabel = "DIR",
            description =
                    "The JDK, 25 or later, that compiles the program and runs the PEs. By default this command's.")
    private @Nullable Path javaHome;

    @CommandLine.Spec(CommandLine.Spec.Target.MIXEE)
    private CommandLine.Model.@Nullable CommandSpec spec;

    /** Takes the next word even if it is also an option of ours, as {@code -Dname=value} is. */
    static final class AnyWord implements CommandLine.IParameterConsumer {
        @Override
        public void consumeParameters(
                Stack<String> words, CommandLine.Model.ArgSpec option, CommandLine.Model.CommandSpec command) {
            if (words.isEmpty()) {
                throw new CommandLine.ParameterException(command.commandLine(), "-J needs an option, as in -J-Xmx2g.");
            }
            option.<List<String>>getValue().add(words.pop());
        }
    }

    static final class BindingName implements CommandLine.ITypeConverter<Binding> {
        @Override
        public Binding convert(String name) {
            for (Binding binding : Binding.values()) {
                if (binding.name().equalsIgnoreCase(name)) {
                    return binding;
                }
            }
            throw new CommandLine.TypeConversionException("\"" + name + "\" is not core, numa or none.");
        }
    }

    CommandLine.ParameterException usageError(String message) {
        return new CommandLine.ParameterException(requireNonNull(spec).commandLine(), message);
    }

    /** Without -n, under mpirun or srun. */
    boolean joins() {
        return nPes == null && Launchers.tasksOfAnotherLauncher() > 0;
    }

    int nPes(int byDefault) {
        if (joins()) {
            return Launchers.tasksOfAnotherLauncher();
        }
        int n = nPes == null ? byDefault : nPes;
        if (n < 1 || n > JobPlan.MAX_PES) {
            throw usageError("-n is " + n + "; it must be from 1 to " + JobPlan.MAX_PES + ".");
        }
        return n;
    }

    private Debugging debugging(int n, boolean inOneJvm) {
        try {
            return DebugOption.parse(debugged, n, inOneJvm);
        } catch (IllegalArgumentException e) {
            throw usageError(String.valueOf(e.getMessage()));
        }
    }

    /** Runs a program that is no PE, in one JVM with those system properties, and returns its exit status. */
    int launchAlone(CommonOptions common, Map<String, String> more, String program, List<String> arguments)
            throws IOException, InterruptedException {
        more.forEach((name, value) -> jvmOptions.add("-D" + name + "=" + value));
        return launch(common, 1, true, program, arguments);
    }

    boolean hasSize() {
        return nPes != null;
    }

    /** Runs a job to its end, and returns its exit status. */
    int launch(CommonOptions common, int n, boolean alwaysThreads, String program, List<String> arguments)
            throws IOException, InterruptedException {
        if (timeout < 0 || timeout > JobPlan.MAX_TIMEOUT_SECONDS) {
            throw usageError("--timeout is " + timeout + "; it must be from 0, for none, to "
                    + JobPlan.MAX_TIMEOUT_SECONDS + ".");
        }
        if (joins() && (threads || tagOutput)) {
            throw usageError((threads ? "--threads" : "--tag-output")
                    + " needs -n: without it, this command joins the job of mpirun or srun.");
        }
        if (joins() && binding != Binding.NONE) {
            throw usageError(
                    "--bind-to needs -n: mpirun and srun bind their own tasks, with --bind-to and --cpu-bind.");
        }
        Map<String, String> environment = new LinkedHashMap<>();
        for (String variable : variables) {
            String[] parts = variable.split("=", 2);
            if (parts[0].isEmpty()) {
                throw usageError("-x " + variable + " names no variable.");
            }
            if (parts.length == 2) {
                environment.put(parts[0], parts[1]);
            }
        }
        Map<String, String> allProperties = new LinkedHashMap<>(properties);
        allProperties.putAll(common.properties());
        Debugging debugging = debugging(n, threads || alwaysThreads);
        if (debugging.isOn()) {
            Debugging.PARAMETERS.forEach((name, value) -> allProperties.put(Sources.COMMAND_LINE + name, value));
        }
        List<String> allJvmOptions = new ArrayList<>(jvmOptions);
        allProperties.forEach((name, value) -> allJvmOptions.add("-D" + name + "=" + value));
        properties.keySet().stream()
                .filter(name -> name.startsWith("oshmem."))
                .forEach(name -> System.setProperty(name, properties.get(name)));

        try (JobFolder folder = JobFolder.create()) {
            allJvmOptions.addAll(0, folder.jvmOptions());
            Jdk jdk = javaHome == null ? Jdk.own() : Jdk.at(javaHome);
            UserProgram resolved = UserProgram.resolve(jdk, program, common.classPath(), folder.path());
            common.load(resolved.classPath()).exportedVariables().forEach((name, value) -> {
                // mpirun has read the same settings, and its own -x wins over them.
                if (!joins() || System.getenv(name) == null) {
                    environment.putIfAbsent(name, value);
                }
            });
            JobPlan plan = new JobPlan(
                    n,
                    threads || alwaysThreads,
                    binding,
                    jdk,
                    debugging,
                    resolved,
                    arguments,
                    allJvmOptions,
                    environment,
                    tagOutput,
                    debugging.isOn() ? 0 : timeout,
                    System.currentTimeMillis());
            return joins() ? Joiner.run(plan, folder) : new Launcher(plan, folder).run();
        } catch (IOException | RuntimeException e) {
            if (joins()) {
                Launchers.abortAtExit(e); // the program may be missing, or a setting bad, on this host alone
            }
            throw e;
        }
    }
}
