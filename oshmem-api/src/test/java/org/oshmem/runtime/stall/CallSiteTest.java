package org.oshmem.runtime.stall;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class CallSiteTest {
    /** Frames from the innermost out, as class and method. */
    private static CallSite siteOf(String... frames) {
        return CallSite.of(Stream.of(frames)
                .map(frame -> frame.split(" "))
                .map(frame -> new StackTraceElement(frame[0], frame[1], frame[0].replaceAll(".*\\.", "") + ".java", 12))
                .toArray(StackTraceElement[]::new));
    }

    @Test
    void aPluginsFramesAreNotTheProgram() {
        assertThat(siteOf(
                        "org.oshmem.runtime.waiting.Backoff idle",
                        "com.example.MyBarrier run",
                        "org.oshmem.runtime.collective.Collectives sync",
                        "org.oshmem.runtime.RuntimeShmem barrierAll",
                        "app.Main work",
                        "org.oshmem.runtime.Jobs run",
                        "org.oshmem.Shmem run",
                        "app.Start main"))
                .isEqualTo(new CallSite("barrierAll", " at Main.java:12"));
    }

    @Test
    void aDefaultMethodOfTheApiIsWhatTheProgramCalled() {
        assertThat(siteOf("org.oshmem.runtime.RuntimeShmem malloc", "org.oshmem.Allocator mallocLongs", "Main main"))
                .isEqualTo(new CallSite("mallocLongs", " at Main.java:12"));
    }

    @Test
    void aProgramThatRunsInsideAJobIsInNoCall() {
        assertThat(siteOf(
                        "java.lang.Thread sleep",
                        "app.Main work",
                        "org.oshmem.runtime.Jobs run",
                        "org.oshmem.runtime.PeThreads runPe"))
                .isEqualTo(new CallSite(null, " at Main.java:12"));
    }
}
