package org.oshmem.itests.failure;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.concurrent.locks.LockSupport;
import org.junit.jupiter.api.Test;
import org.oshmem.Shmem;
import org.oshmem.itests.support.Concurrent;
import org.oshmem.itests.support.Run;

/** A PE keeps its link to the launcher while its JVM runs shutdown hooks. */
class ShutdownHookTest {
    /** Runs a whole job in a hook, prints the process's id, and then never ends. */
    public static final class StuckInHook {
        public static void main(String[] args) {
            Runtime.getRuntime().addShutdownHook(new Thread(() -> {
                Shmem.run(Shmem::barrierAll);
                IO.println(ProcessHandle.current().pid());
                while (true) {
                    LockSupport.park();
                }
            }));
        }
    }

    @Test
    @Concurrent
    void aHookCanUseTheLinkAndEndsWhenTheLauncherDies() throws Exception {
        Run run = new Run(Run.program("-n 2", StuckInHook.class));
        List<ProcessHandle> pes = run.awaitLines(2).stream()
                .map(line -> ProcessHandle.of(Long.parseLong(line)).orElseThrow())
                .toList();
        try {
            assertThat(pes).hasSize(2);
            run.process.destroyForcibly();
            // A zombie has no command; where nothing reaps orphans, it counts as gone.
            Run.until(() -> pes.stream().noneMatch(pe -> pe.info().command().isPresent()));
        } finally {
            pes.forEach(ProcessHandle::destroyForcibly);
        }
    }
}
