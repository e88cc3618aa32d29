package org.oshmem.runtime.message;

import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import java.lang.foreign.MemorySegment;
import java.util.Random;
import java.util.concurrent.FutureTask;
import java.util.stream.IntStream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.oshmem.runtime.TestPe;
import org.oshmem.runtime.transport.SymmetricRegion;

class PipeTest {
    private static final long SLOT_BYTES = 64;
    private static final long OFFSET = 256;
    private static final int SLOTS = 4;

    private static Pipe[] pipes(TestPe pe, int pooledRings) {
        PipeLayout layout = new PipeLayout(OFFSET, pe.world.nPes(), SLOT_BYTES, pooledRings);
        SymmetricRegion region = pe.newRegion(OFFSET + layout.bytes());
        return IntStream.range(0, pe.world.nPes())
                .mapToObj(peer -> new Pipe(region, layout, pe.world.spml, pe.me, peer))
                .toArray(Pipe[]::new);
    }

    private static byte[] data(long header, long capacity) {
        Random random = new Random(header);
        byte[] data = new byte[random.nextInt((int) capacity + 1)];
        random.nextBytes(data);
        return data;
    }

    private static void send(Pipe pipe, long header) {
        byte[] data = data(header, pipe.sendCapacity());
        pipe.send(header, MemorySegment.ofArray(data), 0, data.length);
    }

    private static void receive(Pipe pipe, long header) {
        byte[] expected = data(header, pipe.receiveCapacity());
        byte[] data = new byte[expected.length];
        assertThat(pipe.word()).isEqualTo(header);
        pipe.read(MemorySegment.ofArray(data), 0, data.length);
        assertThat(data).isEqualTo(expected);
        pipe.empty();
    }

    /** One thread drives both ends of all pipes, so the state of each is known exactly at every step. */
    @ParameterizedTest(name = "mapped: {0}, rings in the pool: {1}")
    @CsvSource({"true, 0", "false, 0", "true, 2", "false, 2"})
    void eachPipeBehavesAsABoundedQueue(boolean mapped, int pooledRings) {
        Pipe[][] pipes = new Pipe[3][];
        TestPe.run(3, mapped, pe -> {
            pipes[pe.me] = pipes(pe, pooledRings);
            pe.barrier();
            Random random = new Random(1);
            long[][] sent = new long[3][3];
            long[][] received = new long[3][3];
            int[][] slots = new int[3][3];
            int[] senders = new int[3];
            for (int step = 0; pe.me == 0 && step < 1500; step++) {
                int from = random.nextInt(3);
                int to = random.nextInt(3);
                long inFlight = sent[from][to] - received[from][to];
                if (slots[from][to] == 0) {
                    slots[from][to] = pooledRings == 0 || senders[to]++ < pooledRings ? SLOTS : 1;
                }
                assertThat(pipes[from][to].hasRoom()).isEqualTo(inFlight < slots[from][to]);
                assertThat(pipes[from][to].isDrained()).isEqualTo(inFlight == 0);
                assertThat(pipes[to][from].hasArrival()).isEqualTo(inFlight > 0);
                if (inFlight == 0 || (inFlight < slots[from][to] && random.nextBoolean())) {
                    send(pipes[from][to], 100 * sent[from][to]++ + 10L * from + to);
                } else {
                    receive(pipes[to][from], 100 * received[from][to]++ + 10L * from + to);
                }
            }
        });
    }

    @ParameterizedTest(name = "mapped: {0}, rings in the pool: {1}")
    @CsvSource({"true, 0", "false, 0", "true, 1", "false, 1"})
    void oneThreadMaySendWhileAnotherReceives(boolean mapped, int pooledRings) {
        int messages = 100;
        TestPe.run(2, mapped, pe -> {
            Pipe pipe = pipes(pe, pooledRings)[1 - pe.me];
            FutureTask<Void> sender = new FutureTask<>(
                    () -> {
                        for (int i = 0; i < messages; i++) {
                            pe.awaitTrue(pipe::hasRoom);
                            send(pipe, 2L * i + pe.me);
                        }
                        pe.awaitTrue(pipe::isDrained);
                    },
                    null);
            Thread.ofPlatform().daemon().start(sender);
            for (int i = 0; i < messages; i++) {
                pe.awaitTrue(pipe::hasArrival);
                receive(pipe, 2L * i + 1 - pe.me);
            }
            sender.get(20, SECONDS);
            assertThat(pipe.hasArrival()).isFalse();
        });
    }

    @ParameterizedTest
    @CsvSource({"1, 8192", "32, 8192", "33, 4096", "256, 1024", "1000000, 1024"})
    void slotsShrinkAsTheTeamGrows(int members, long slotBytes) {
        assertThat(PipeLayout.slotBytes(members, 1 << 20, 1024, 8192)).isEqualTo(slotBytes);
    }
}
