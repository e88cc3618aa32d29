package org.oshmem.spml.cuda.driver;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.UUID;
import java.util.function.BiPredicate;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.oshmem.spi.Job;
import org.oshmem.spi.Waiter;

/** The choices that depend on there being several GPUs, which no test machine has had. */
class PlacementTest {
    private static final UUID A = new UUID(0, 1), B = new UUID(0, 2);

    /** Even PEs are on one host and odd ones on another. */
    private record TwoHosts(int myPe, int nPes, boolean isOneJvm, int deviceOrdinal) implements Job {
        @Override
        public boolean sharesHost(int pe) {
            return pe % 2 == myPe % 2;
        }

        @Override
        public Waiter waiter() {
            throw new UnsupportedOperationException();
        }
    }

    private static List<Integer> ordinals(
            boolean threads, int asked, int gpus, BiPredicate<Integer, Integer> areLinked) {
        return IntStream.range(0, 6)
                .mapToObj(pe -> Gpus.ordinalFor(new TwoHosts(pe, 6, threads, asked), gpus, areLinked))
                .toList();
    }

    @Test
    void processesTakeLinkedGpusInTurn() {
        assertThat(ordinals(false, -1, 8, (a, b) -> a < 3 && b < 3)).containsExactly(0, 0, 1, 1, 2, 2);
        assertThat(ordinals(false, -1, 2, (_, _) -> true)).containsExactly(0, 0, 1, 1, 0, 0);
        assertThat(ordinals(false, -1, 4, (a, b) -> a + b == 1)).containsOnly(0);
        assertThat(ordinals(true, -1, 4, (_, _) -> true)).containsOnly(0);
        assertThat(ordinals(true, 3, 4, (_, _) -> false)).containsOnly(3);
    }

    @Test
    void streamsWaitWhereAnyProcessesShareAGpu() {
        assertThat(new Placement(List.of(A, B), A, false).waitsInStreams("auto"))
                .isFalse();
        assertThat(new Placement(List.of(A, A), A, true).waitsInStreams("auto")).isFalse();
        assertThat(new Placement(List.of(A, B, B), A, false).waitsInStreams("auto"))
                .isTrue();
        assertThat(new Placement(List.of(A, A), A, false).waitsInStreams("kernel"))
                .isFalse();
        assertThat(new Placement(List.of(A, B), A, false).waitsInStreams("stream"))
                .isTrue();
        assertThat(new Placement(List.of(A, B, B), B, false))
                .returns(2, Placement::sharers)
                .returns(true, Placement::hasManyGpus);
    }
}
