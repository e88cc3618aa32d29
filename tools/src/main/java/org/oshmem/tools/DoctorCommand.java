package org.oshmem.tools;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import org.oshmem.mca.McaException;
import org.oshmem.runtime.mca.Spelling;
import org.oshmem.tools.doctor.ComponentChecks;
import org.oshmem.tools.doctor.Finding;
import org.oshmem.tools.doctor.HostChecks;
import org.oshmem.tools.doctor.LimitChecks;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
        name = "doctor",
        description = {
            "Checks the JDK, memory, limits, GPU, UCX, PMIx and verbs, and says how to mend each.",
            "The status is 1 if a check fails. An optional part that is absent is no failure."
        },
        sortOptions = false)
final class DoctorCommand implements Callable<Integer> {
    @Option(
            names = "--require",
            split = ",",
            paramLabel = "PART",
            description = "Fails if one of these is absent, such as gpu,nvrtc.")
    private List<String> required = new ArrayList<>();

    @Mixin
    private CommonOptions common = new CommonOptions();

    @CommandLine.Spec
    private CommandLine.Model.@Nullable CommandSpec spec;

    @Override
    public Integer call() throws IOException {
        List<Finding> findings = new ArrayList<>(HostChecks.all());
        findings.addAll(LimitChecks.all());
        try {
            findings.addAll(ComponentChecks.all(common.load(common.classPath())));
            checkRequiredNames(findings);
        } catch (McaException e) {
            findings.add(Finding.failed("settings", e.getMessage() + " Components are checked once that is mended."));
        }
        findings.replaceAll(
                finding -> required.stream().anyMatch(finding.part()::equalsIgnoreCase) ? finding.required() : finding);
        findings.forEach(System.out::println);
        return findings.stream().anyMatch(Finding::isFailure) ? 1 : 0;
    }

    private void checkRequiredNames(List<Finding> findings) {
        List<String> parts = findings.stream()
                .map(finding -> finding.part().toLowerCase(Locale.ROOT))
                .distinct()
                .toList();
        for (String part : required) {
            if (!parts.contains(part.toLowerCase(Locale.ROOT))) {
                throw new CommandLine.ParameterException(
                        requireNonNull(spec).commandLine(),
                        "--require: \"" + part + "\" is not one of " + String.join(", ", parts)
                                + Spelling.suggestion(part, parts));
            }
        }
    }
}
