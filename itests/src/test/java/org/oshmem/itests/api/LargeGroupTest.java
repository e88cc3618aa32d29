package org.oshmem.itests.api;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.stream.IntStream;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.oshmem.MessageGroup;
import org.oshmem.Span;
import org.oshmem.itests.support.TestJob;

class LargeGroupTest {
    /** Polling every message for each pipeful of four would take 10^10 steps for the single PE. */
    private static final int MESSAGES = 300_000;

    @ParameterizedTest
    @ValueSource(ints = {1, 3})
    @Timeout(30)
    void theWorkGrowsInStepWithTheMessages(int n) {
        int count = MESSAGES / n / n / n;
        TestJob.run(n, "", shmem -> {
            int me = shmem.myPe();
            int[] received = new int[n * count];
            Span<Integer> in = Span.of(received);
            Span<Integer> out =
                    Span.of(IntStream.range(me * count, (me + 1) * count).toArray());
            MessageGroup group = shmem.world().exchange();
            for (int i = 0; i < received.length; i++) {
                group.send(out.slice(i % count, 1), i / count);
            }
            for (int i = 0; i < received.length; i++) {
                group.recv(in.slice(i, 1), i / count);
            }
            group.run();
            assertThat(received).isEqualTo(IntStream.range(0, received.length).toArray());
        });
    }
}
