package org.oshmem.tools;

import java.io.IOException;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.function.Supplier;
import org.oshmem.ShmemException;
import picocli.CommandLine;
import picocli.CommandLine.Command;

/** The {@code oshmem} command. */
@Command(
        name = "oshmem",
        description = "Runs and inspects OSHMEM for Java programs.",
        mixinStandardHelpOptions = true,
        scope = CommandLine.ScopeType.INHERIT,
        versionProvider = Main.Version.class)
public final class Main {
    private static final Map<String, Supplier<Object>> SUBCOMMANDS = new TreeMap<>(Map.of(
            "run",
            RunCommand::new,
            "info",
            InfoCommand::new,
            "bench",
            BenchCommand::new,
            "tune",
            TuneCommand::new,
            "headers",
            HeadersCommand::new,
            "report",
            ReportCommand::new,
            "doctor",
            DoctorCommand::new,
            "completion",
            CompletionCommand::new));

    private Main() {}

    /** The command as far as {@code args} need it; with none, all of it. */
    static CommandLine commandFor(String... args) {
        CommandLine command = new CommandLine(new Main());
        // Reading a subcommand's annotations takes time, so only the one that is asked for is read.
        boolean named = args.length > 0 && SUBCOMMANDS.containsKey(args[0]);
        SUBCOMMANDS.forEach((name, subcommand) -> {
            if (!named || name.equals(args[0])) {
                command.addSubcommand(name, new CommandLine(subcommand.get()).setStopAtPositional(name.equals("run")));
            }
        });
        return command;
    }

    public static void main(String[] args) {
        System.exit(execute(args));
    }

    /** Runs a command line, and returns its exit status. */
    static int execute(String... args) {
        CommandLine command = commandFor(args);
        command.setExpandAtFiles(false)
                .setPosixClusteredShortOptionsAllowed(true)
                .setOverwrittenOptionsAllowed(false);
        command.setParameterExceptionHandler((e, _) -> {
            System.err.println("oshmem: " + e.getMessage());
            CommandLine.UnmatchedArgumentException.printSuggestions(
                    e, e.getCommandLine().getErr());
            System.err.println("See " + e.getCommandLine().getCommandSpec().qualifiedName() + " --help.");
            return CommandLine.ExitCode.USAGE;
        });
        command.setExecutionExceptionHandler((e, _, _) -> {
            if (!(e instanceof ShmemException || e instanceof IOException)) {
                throw e;
            }
            System.err.println("oshmem: " + (e instanceof IOException ? e : e.getMessage()));
            return 1;
        });
        return command.execute(args);
    }

    static String version() {
        return Objects.requireNonNullElse(Main.class.getPackage().getImplementationVersion(), "unpackaged");
    }

    static final class Version implements CommandLine.IVersionProvider {
        @Override
        public String[] getVersion() {
            return new String[] {"OSHMEM for Java " + version()};
        }
    }
}
