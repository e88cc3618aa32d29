package org.oshmem.itests.program;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.util.List;
import org.oshmem.itests.support.Run;

/** A running job: its launcher, its PEs in order, and its folder. */
public record RunningJob(Run launcher, List<ProcessHandle> pes, Path folder) {
    public static RunningJob start(String options, int n, String scenario) throws Exception {
        Run run = Launch.scenario("-n " + n + options, scenario);
        List<ProcessHandle> pes = run.awaitLines(n).stream()
                .sorted()
                .map(line -> ProcessHandle.of(Long.parseLong(line.substring(2))).orElseThrow())
                .toList();
        List<String> arguments = List.of(pes.getFirst().info().arguments().orElseThrow());
        Path folder = Path.of(arguments.get(arguments.indexOf("org.oshmem.tools.pe.PeMain") + 1));
        assertThat(folder).isDirectory();
        return new RunningJob(run, pes, folder);
    }

    public void assertNothingIsLeft() throws Exception {
        // A zombie has no command; where nothing reaps orphans, it counts as gone.
        Run.until(() -> pes.stream().noneMatch(pe -> pe.info().command().isPresent()));
        assertThat(folder).doesNotExist();
    }
}
