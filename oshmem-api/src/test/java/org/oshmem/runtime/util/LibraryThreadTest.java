package org.oshmem.runtime.util;

import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.time.Duration;
import java.util.concurrent.FutureTask;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Supplier;
import org.junit.jupiter.api.Test;

class LibraryThreadTest {
    private static Thread newThread() {
        return new Thread(() -> {});
    }

    @Test
    void aComponentsThreadsAndTheirDescendantsAreTheLibrarys() throws Exception {
        FutureTask<Thread> grandchild = new FutureTask<>(LibraryThreadTest::newThread);
        Thread child = LibraryThread.adoptingThreads(() -> new Thread(grandchild));
        assertThat(LibraryThread.belongsToLibrary(child)).isTrue();
        child.start();
        assertThat(LibraryThread.belongsToLibrary(grandchild.get(20, SECONDS))).isTrue();
    }

    @Test
    void theCallingThreadAndItsLaterThreadsStayThePrograms() {
        Supplier<Boolean> callerBelongsToLibrary = () -> LibraryThread.belongsToLibrary(Thread.currentThread());
        assertThat(LibraryThread.adoptingThreads(callerBelongsToLibrary)).isFalse();
        assertThat(LibraryThread.adoptingThreads(() -> LibraryThread.adoptingThreads(callerBelongsToLibrary)))
                .isFalse();
        assertThat(LibraryThread.belongsToLibrary(newThread())).isFalse();
    }

    @Test
    void theContextClassLoaderIsRestoredEvenIfTheComponentThrows() {
        ClassLoader before = Thread.currentThread().getContextClassLoader();
        Runnable broken = () -> {
            throw new IllegalStateException("broken");
        };
        assertThatThrownBy(() -> LibraryThread.adoptingThreads(broken)).hasMessage("broken");
        assertThat(Thread.currentThread().getContextClassLoader()).isSameAs(before);
    }

    @Test
    void aComponentCanStillLoadTheProgramsClasses() throws ClassNotFoundException {
        ClassLoader seen =
                LibraryThread.adoptingThreads(() -> Thread.currentThread().getContextClassLoader());
        assertThat(seen.loadClass(LibraryThreadTest.class.getName())).isSameAs(LibraryThreadTest.class);
    }

    @Test
    void pollingSurvivesAFullHeapAndEndsWhenTheStepSaysSo() throws InterruptedException {
        AtomicInteger steps = new AtomicInteger();
        Thread poller = LibraryThread.startPolling("poller", 1, () -> {
            if (steps.incrementAndGet() == 2) {
                throw new OutOfMemoryError();
            }
            return steps.get() < 4;
        });
        assertThat(poller.join(Duration.ofSeconds(20))).isTrue();
        assertThat(steps).hasValue(4);
        assertThat(poller.isDaemon()).isTrue();
        assertThat(LibraryThread.belongsToLibrary(poller)).isTrue();
    }
}
