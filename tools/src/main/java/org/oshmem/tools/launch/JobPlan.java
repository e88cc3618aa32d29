package org.oshmem.tools.launch;

import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.oshmem.runtime.Jobs;
import org.oshmem.tools.pe.PeMain;

/**
 * What to start.
 *
 * @param threads whether one JVM holds all PEs
 * @param timeoutSeconds 0 for none
 */
public record JobPlan(
        int nPes,
        boolean threads,
        UserProgram program,
        List<String> arguments,
        List<String> jvmOptions,
        Map<String, String> environment,
        boolean tagOutput,
        long timeoutSeconds) {
    public static final int MAX_PES = 4096;

    int processes() {
        return threads ? 1 : nPes;
    }

    /** "PE 3", or what stands for all the PEs. */
    String nameOf(int process) {
        return threads && nPes > 1 ? "the JVM of the PEs" : "PE " + process;
    }

    /** The options that use the cache of {@code tools/train-startup}, unless the user has others for that. */
    private List<String> startupCache() {
        String caches = System.getProperty("oshmem.startupCaches");
        if (caches == null
                || jvmOptions.stream().anyMatch(option -> option.matches("-Xshare.*|-XX:.*(AOT|Archive).*"))) {
            return List.of();
        }
        return List.of("-XX:AOTCache=" + Path.of(caches, "pe.aot"), "-Xlog:aot*=off");
    }

    List<String> command(Path folder, int process) throws IOException {
        List<String> command = jvmCommand();
        command.add("-D" + Jobs.LAUNCHED_PES + "=" + processes());
        command.add(PeMain.class.getName());
        command.addAll(new PeMain.Start(folder, process, nPes, threads, tagOutput, program.mainClass(), arguments)
                .toArguments());
        return command;
    }

    /** Up to the main class. */
    List<String> jvmCommand() throws IOException {
        ClassPath own = ClassPath.ofLauncher().without("picocli");
        if (program.classPath().has("META-INF/services/org.slf4j.spi.SLF4JServiceProvider")) {
            own = own.without("logback"); // two providers would make SLF4J complain
        }
        List<String> command = new ArrayList<>();
        command.add(Path.of(System.getProperty("java.home", ""), "bin", "java").toString());
        command.add("--enable-native-access=ALL-UNNAMED");
        command.add("-XX:-UsePerfData"); // its file would outlive a killed PE
        command.addAll(startupCache());
        command.addAll(jvmOptions);
        command.addAll(List.of("-cp", own.plus(program.classPath()).toString()));
        return command;
    }
}
