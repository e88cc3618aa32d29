package org.oshmem.itests.failure;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.oshmem.JobFailedException;
import org.oshmem.Shmem;
import org.oshmem.itests.program.LifePrograms;
import org.oshmem.itests.support.Concurrent;
import org.oshmem.itests.support.Embedded;
import org.oshmem.itests.support.Run;
import org.oshmem.mca.McaException;

/** No thread or child starts a second job by accident, and no failure at either end of a job is lost. */
@Concurrent
class StartAndEndTest {
    private static final Duration SOON = Duration.ofSeconds(60);

    @Test
    void threadsFindTheirPeAndMessagesNeedNoLoggingBackEnd() throws Exception {
        ProcessBuilder program = LifePrograms.java("threads");
        program.environment().put("SHMEM_VERSION", "");
        Run.Result result = new Run(program).await(SOON);
        assertThat(result.lines()).as(result.err()).containsExactly("all found");
        assertThat(result.err()).contains("OpenSHMEM 1.6").containsOnlyOnce("starts a separate job of one PE");
    }

    @ParameterizedTest
    @ValueSource(strings = {"-n 3 --threads", "-n 2"})
    void aPeThatFillsTheHeapFailsTheJob(String options) throws Exception {
        Run.Result result = new Run(Run.program(options + " -J-Xmx32m", LifePrograms.class, "fillHeap")).await(SOON);
        assertThat(result.status()).isEqualTo(1);
        assertThat(result.err()).containsPattern("oshmem: PE . threw java.lang.OutOfMemoryError");
    }

    @Test
    void anEmbeddedPeThatFillsTheHeapEndsItsPeer() throws Exception {
        assertThat(new Run(LifePrograms.java("fillHeapEmbedded", "-Xmx32m"))
                        .await(SOON)
                        .out())
                .containsPattern("JobFailedException: PE . threw java.lang.OutOfMemoryError");
    }

    @SuppressWarnings("InfiniteRecursion") // it is meant to overflow the stack
    private static void barrierEverDeeper(Shmem shmem) {
        shmem.barrierAll();
        barrierEverDeeper(shmem);
    }

    @Test
    void aStackThatOverflowsInsideACallFailsTheJob() throws Exception {
        assertThat(Embedded.run(2, (rank, builder) -> {
                    try (Shmem _ = builder.init()) {
                        Shmem.run(shmem -> {
                            while (rank == 0) {
                                shmem.barrierAll();
                            }
                            barrierEverDeeper(shmem);
                        });
                    }
                }))
                .allSatisfy(thrown -> assertThat(thrown)
                        .isInstanceOfSatisfying(
                                JobFailedException.class,
                                failure -> assertThat(failure.pe()).isOne()));
    }

    @Test
    void everyEmbeddedPeGetsTheStatusOfAGlobalExit() throws Exception {
        assertThat(Embedded.run(3, (rank, builder) -> {
                    try (Shmem shmem = builder.init()) {
                        if (rank == 1) {
                            shmem.globalExit(-1);
                        }
                        shmem.barrierAll();
                    }
                }))
                .allSatisfy(thrown -> assertThat(thrown)
                        .isInstanceOfSatisfying(
                                JobFailedException.class,
                                exit -> assertThat(exit.exitStatus()).hasValue(-1)));
    }

    @Test
    void anEmbeddedPeThatCannotStartTellsTheOthers() throws Exception {
        List<Throwable> thrown = Embedded.run(
                2, (rank, builder) -> (rank == 1 ? builder.param("scoll_sm_priorty", "1") : builder).init());
        assertThat(thrown.get(1)).isInstanceOf(McaException.class);
        assertThat(thrown.get(0)).isInstanceOf(JobFailedException.class).hasMessage("PE 1 threw " + thrown.get(1));
    }
}
