package org.oshmem.itests.api;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;
import org.oshmem.Span;
import org.oshmem.Team;
import org.oshmem.itests.support.TestJob;

class MessageOrderTest {
    /** A pipe holds four messages. PE 1 sends only after PE 2's fifth has left, which needs PE 0 to take the first. */
    @Test
    void aLateMessageDoesNotKeepItsGroupFromMakingRoomInAnotherPipe() {
        TestJob.run(3, "", shmem -> {
            Team world = shmem.world();
            long[] word = {7}, other = new long[1];
            switch (shmem.myPe()) {
                case 0 -> {
                    world.exchange()
                            .recv(Span.of(word), 1)
                            .recv(Span.of(other), 2)
                            .run();
                    assertThat(word).containsExactly(-1);
                    for (int i = 1; i < 5; i++) {
                        world.exchange().recv(Span.of(other), 2).run();
                        assertThat(other).containsExactly(i);
                    }
                }
                case 1 -> {
                    world.exchange().recv(Span.of(word), 2).run();
                    world.exchange().send(Span.of(word), 0).run();
                }
                default -> {
                    for (int i = 0; i < 5; i++) {
                        world.exchange().send(Span.of(new long[] {i}), 0).run();
                    }
                    world.exchange().send(Span.of(new long[] {-1}), 1).run();
                }
            }
        });
    }
}
