package org.oshmem.tools;

import java.io.IOException;
import java.util.List;
import java.util.concurrent.Callable;
import org.oshmem.runtime.mca.Parameter;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

@Command(
        name = "completion",
        description = {"Prints a script that completes this command in bash.", "Use it as: source <(oshmem completion)"
        },
        sortOptions = false)
final class CompletionCommand implements Callable<Integer> {
    @Mixin
    private CommonOptions common = new CommonOptions();

    @Override
    public Integer call() throws IOException {
        // Names hold only a-z, 0-9 and _, so a plugin's are safe in a script.
        List<String> names = common.load(common.classPath()).parameters().stream()
                .map(Parameter::name)
                .sorted()
                .toList();
        CommandLine command = Main.commandFor();
        for (CommandLine subcommand : command.getSubcommands().values()) {
            CommandLine.Model.CommandSpec spec = subcommand.getCommandSpec();
            CommandLine.Model.OptionSpec mca = spec.findOption("--mca");
            spec.remove(mca)
                    .addOption(mca.toBuilder().completionCandidates(names).build());
        }
        System.out.print(picocli.AutoComplete.bash(command.getCommandName(), command));
        return 0;
    }
}
