package org.oshmem.itests.program;

import org.oshmem.itests.support.Run;

/** Launches the {@link Scenarios} with the {@code oshmem} command. */
public final class Launch {
    private Launch() {}

    public static Run scenario(String options, String name) throws Exception {
        return new Run(scenarioCommand(options, name));
    }

    public static ProcessBuilder scenarioCommand(String options, String name) throws Exception {
        return Run.program(options, Scenarios.class, name);
    }
}
