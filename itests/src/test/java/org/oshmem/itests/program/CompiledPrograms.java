package org.oshmem.itests.program;

import org.oshmem.Shmem;

/** Programs that run long enough for the optimising compiler to take over. */
final class CompiledPrograms {
    private CompiledPrograms() {}

    /** Each team's set-up reads a few bytes into new Java arrays, and throws if they are wrong. */
    static void makeTeams(Shmem shmem) {
        for (int team = 0; team < 1000; team++) {
            shmem.world().splitStrided(0, 1, shmem.nPes()).orElseThrow().close();
        }
    }
}
