package org.oshmem.runtime.bootstrap;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.List;
import java.util.concurrent.CountDownLatch;
import org.junit.jupiter.api.Test;
import org.oshmem.JobFailedException;
import org.oshmem.ShmemBuilder;
import org.oshmem.runtime.TestPe;
import org.oshmem.spi.Bootstrap;

class EmbeddedBootstrapTest {
    @Test
    void refusesAGatherInTheWrongOrderOrOfTheWrongSize() {
        assertThatThrownBy(() -> EmbeddedBootstrap.join(0, 2, mine -> List.of(mine, mine), 0))
                .hasMessageContaining("place 1 of the all-gather should hold PE 1 of 2");
        assertThatThrownBy(() -> EmbeddedBootstrap.join(0, 2, List::of, 0))
                .hasMessageContaining("gave 1 entries for 2 PEs");
    }

    @Test
    void aPeWithAnotherIdentityIsOnAnotherHost() {
        Bootstrap bootstrap = EmbeddedBootstrap.join(0, 2, mine -> List.of(mine, "1 2\nelsewhere".getBytes(UTF_8)), 0);
        assertThat(bootstrap.sharesHost(0)).isTrue();
        assertThat(bootstrap.sharesHost(1)).isFalse();
    }

    @Test
    void anAbortEndsTheProgramsGatherAndLeavesNoInterrupt() {
        CountDownLatch blocked = new CountDownLatch(1);
        Bootstrap bootstrap = EmbeddedBootstrap.join(
                0,
                1,
                mine -> {
                    if (mine.length == 0) {
                        blocked.countDown();
                        Thread.sleep(20_000);
                    }
                    return List.of(mine);
                },
                0);
        Thread.ofPlatform().daemon().start(() -> {
            if (TestPe.await(blocked)) {
                bootstrap.abort(0, "timed out");
            }
        });
        assertThatThrownBy(() -> bootstrap.allGather(new byte[0]))
                .isInstanceOf(JobFailedException.class)
                .hasMessageContaining("timed out");
        assertThat(Thread.interrupted()).isFalse();
    }

    @Test
    void aPeThatFailsBetweenTwoGathersTellsTheOthersInTheNext() {
        TestPe.runBootstraps(3, programs -> {
            try (Bootstrap bootstrap = EmbeddedBootstrap.join(programs.rank(), 3, programs::allGather, 0)) {
                if (programs.rank() == 1) {
                    bootstrap.abort(1, "no folder");
                } else {
                    assertThatThrownBy(() -> bootstrap.allGather(new byte[0]))
                            .hasMessage("no folder")
                            .isInstanceOfSatisfying(
                                    JobFailedException.class,
                                    failure -> assertThat(failure.pe()).isOne());
                    bootstrap.abort(1, "no folder");
                }
            }
            // Each PE has made the same number of calls, so the program's all-gather is fit for another job.
            assertThat(programs.allGather(new byte[1])).allMatch(entry -> entry.length == 1);
        });
    }

    @Test
    void theFirstGatherEndsWithinTheTimeout() {
        ShmemBuilder.AllGather nobodyComes = _ -> {
            Thread.sleep(20_000);
            throw new AssertionError("not interrupted");
        };
        assertThatThrownBy(() -> EmbeddedBootstrap.join(0, 2, nobodyComes, 1))
                .isInstanceOf(JobFailedException.class)
                .hasMessageContaining("has waited 1 s (shmem_base_timeout)");
        assertThat(Thread.interrupted()).isFalse();
    }
}
