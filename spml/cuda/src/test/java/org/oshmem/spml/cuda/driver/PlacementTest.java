package org.oshmem.spml.cuda.driver;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.ByteBuffer;
import java.util.List;
import java.util.UUID;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.oshmem.spi.Job;
import org.oshmem.spi.Waiter;

/** The choices that depend on there being several GPUs or MPS, which no test machine has had. */
class PlacementTest {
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

    private static List<Integer> ordinals(boolean threads, int asked, int gpus) {
        return IntStream.range(0, 6)
                .mapToObj(pe -> Gpus.ordinalFor(new TwoHosts(pe, 6, threads, asked), gpus))
                .toList();
    }

    private static Seat seat(int process, int gpu, boolean usesMps) {
        return new Seat(new UUID(1, process), new UUID(2, gpu), "0000:0" + gpu + ":00.0", usesMps);
    }

    private static Seat seat(int process, int gpu) {
        return seat(process, gpu, false);
    }

    private static Placement firstOf(Seat... seats) {
        return new Placement(List.of(seats), seats[0]);
    }

    @Test
    void processesTakeTheGpusInTurn() {
        assertThat(ordinals(false, -1, 8)).containsExactly(0, 0, 1, 1, 2, 2);
        assertThat(ordinals(false, -1, 2)).containsExactly(0, 0, 1, 1, 0, 0);
        assertThat(ordinals(true, -1, 4)).containsOnly(0);
        assertThat(ordinals(true, 3, 4)).containsOnly(3);
    }

    @Test
    void streamsWaitWhereAnyProcessesTakeTurnsOnAGpu() {
        assertThat(firstOf(seat(0, 0), seat(1, 1)).waitsInStreams("auto")).isFalse();
        assertThat(firstOf(seat(0, 0), seat(0, 0)).waitsInStreams("auto")).isFalse();
        assertThat(firstOf(seat(0, 0), seat(1, 1), seat(2, 1)).waitsInStreams("auto"))
                .isTrue();
        assertThat(firstOf(seat(0, 0), seat(0, 0), seat(1, 0)).waitsInStreams("auto"))
                .isTrue();
        assertThat(firstOf(seat(0, 0, true), seat(1, 0, true)).waitsInStreams("auto"))
                .isFalse();
        assertThat(firstOf(seat(0, 0, true), seat(1, 0)).waitsInStreams("auto")).isTrue();
        assertThat(firstOf(seat(0, 0), seat(1, 0)).waitsInStreams("kernel")).isFalse();
        assertThat(firstOf(seat(0, 0), seat(1, 1)).waitsInStreams("stream")).isTrue();
    }

    @Test
    void pesWhoseKernelsRunTogetherDivideTheGpu() {
        assertThat(firstOf(seat(0, 0), seat(0, 0), seat(1, 0), seat(0, 1)).shareOf(132))
                .isEqualTo(new GpuShare(132, 3, 2));
        assertThat(firstOf(seat(0, 0, true), seat(1, 0, true), seat(2, 1, true)).shareOf(132))
                .isEqualTo(new GpuShare(132, 2, 2));
    }

    @Test
    void aSeatSurvivesItsProbe() {
        Seat seat = seat(3, 4, true);
        assertThat(Seat.readFrom(
                        seat.writeTo(ByteBuffer.allocate(Seat.MAX_BYTES)).flip()))
                .isEqualTo(seat);
    }
}
