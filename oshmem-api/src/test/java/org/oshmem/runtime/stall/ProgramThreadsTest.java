package org.oshmem.runtime.stall;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.oshmem.runtime.util.LibraryThread;

class ProgramThreadsTest {
    private final CountDownLatch end = new CountDownLatch(1);

    private void idle() {
        try {
            boolean _ = end.await(20, TimeUnit.SECONDS);
        } catch (InterruptedException _) {
            // It ends.
        }
    }

    private Thread start(Thread thread) {
        thread.setDaemon(true);
        thread.start();
        return thread;
    }

    @AfterEach
    void endThreads() {
        end.countDown();
    }

    @Test
    void onlyThreadsThatAreKnownNotToBeTheProgramsAreLeftOut() {
        Thread idleDaemon = start(new Thread(this::idle));
        Thread namedLikeOurs = start(new Thread(this::idle, "oshmem-watchdog-0"));
        Thread namedLikeTheJvms = start(new Thread(this::idle, "Finalizer"));
        Thread ours = start(new LibraryThread("ours", this::idle));
        Thread transports = LibraryThread.adoptingThreads(() -> start(new Thread(this::idle)));
        Thread anotherPes = start(new Thread(this::idle));
        List<Thread> listed = new ProgramThreads(anotherPes::equals).get();
        assertThat(listed)
                .contains(Thread.currentThread(), idleDaemon, namedLikeOurs, namedLikeTheJvms)
                .doesNotContain(ours, transports, anotherPes);
        assertThat(listed)
                .map(Thread::getName)
                .doesNotContain("Reference Handler", "Signal Dispatcher", "Common-Cleaner");
    }

    @Test
    void aVirtualThreadLeavesAPlatformThreadOnTheList() throws InterruptedException {
        assertThat(Thread.ofVirtual().start(() -> {}).join(Duration.ofSeconds(20)))
                .isTrue();
        assertThat(new ProgramThreads(_ -> false).get()).anyMatch(ProgramThreads::servesVirtualThreads);
    }
}
