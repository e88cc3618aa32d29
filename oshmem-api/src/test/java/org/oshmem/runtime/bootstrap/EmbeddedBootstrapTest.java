package org.oshmem.runtime.bootstrap;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.List;
import java.util.concurrent.CountDownLatch;
import org.junit.jupiter.api.Test;
import org.oshmem.JobFailedException;
import org.oshmem.runtime.TestPe;
import org.oshmem.spi.Bootstrap;

class EmbeddedBootstrapTest {
    @Test
    void refusesAGatherInTheWrongOrderOrOfTheWrongSize() {
        assertThatThrownBy(() -> new EmbeddedBootstrap(0, 2, mine -> List.of(mine, mine)))
                .hasMessageContaining("place 1 of the all-gather should hold PE 1 of 2");
        assertThatThrownBy(() -> new EmbeddedBootstrap(0, 2, List::of))
                .hasMessageContaining("gave 1 entries for 2 PEs");
    }

    @Test
    void aPeWithAnotherIdentityIsOnAnotherHost() {
        Bootstrap bootstrap = new EmbeddedBootstrap(0, 2, mine -> List.of(mine, "1 2\nelsewhere".getBytes(UTF_8)));
        assertThat(bootstrap.sharesHost(0)).isTrue();
        assertThat(bootstrap.sharesHost(1)).isFalse();
    }

    @Test
    void anAbortEndsTheProgramsGatherAndLeavesNoInterrupt() {
        CountDownLatch blocked = new CountDownLatch(1);
        Bootstrap bootstrap = new EmbeddedBootstrap(0, 1, mine -> {
            if (mine.length == 0) {
                blocked.countDown();
                Thread.sleep(20_000);
            }
            return List.of(mine);
        });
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
}
