package org.oshmem.runtime.message;

import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.FutureTask;
import java.util.concurrent.LinkedBlockingQueue;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.oshmem.Span;
import org.oshmem.runtime.TestPe;
import org.oshmem.runtime.memory.AbstractSpan;

class OutboxTest {
    @Test
    void onlyTheBuffersOfOneLaneAreReclaimed() throws Exception {
        TestPe.run(2, pe -> {
            Outbox outbox = outbox(pe);
            MemorySegment piece = MemorySegment.ofArray(new byte[1]);
            Object closed = new Object(), open = new Object();
            int first = outbox.fill(closed, piece, 0, 1);
            outbox.fill(open, piece, 0, 1);
            outbox.reclaim(closed);
            assertThat(List.of(outbox.isUsedBy(closed), outbox.isUsedBy(open))).containsExactly(false, true);
            assertThat(outbox.fill(open, piece, 0, 1)).isEqualTo(first);
        });
    }

    private static final long OFFSET = 256;

    // In a job of two PEs.
    private static final int FIRST_LARGE = 8;
    private static final int BUFFERS = 12;

    private static Outbox outbox(TestPe pe) {
        return new Outbox(pe.newRegion(OFFSET + Outbox.bytes(2, true)), OFFSET, 2);
    }

    /** What is left of a message: more than any buffer holds if the seed is even, and else at most a small one's. */
    private static byte[] rest(int seed) {
        Random random = new Random(seed);
        byte[] rest = new byte[(int) (seed % 2 == 0 ? Outbox.LARGE_BYTES + 1 : Outbox.SMALL_BYTES + 1 - seed)];
        random.nextBytes(rest);
        return rest;
    }

    private static int fill(Outbox outbox, int seed) {
        byte[] rest = rest(seed);
        return outbox.fill(outbox, MemorySegment.ofArray(rest), 0, rest.length);
    }

    private static void drain(TestPe pe, Outbox outbox, int buffer, int seed) {
        byte[] expected = rest(seed);
        int piece = (int) Math.min(expected.length, buffer < FIRST_LARGE ? Outbox.SMALL_BYTES : Outbox.LARGE_BYTES);
        Arrays.fill(expected, piece, expected.length, (byte) 0);
        byte[] got = new byte[expected.length];
        assertThat(outbox.drain(pe.world.spml, 0, buffer, (AbstractSpan<?>) Span.of(got), 0, got.length))
                .isEqualTo(piece);
        assertThat(Arrays.mismatch(got, expected)).isEqualTo(-1);
    }

    @ParameterizedTest(name = "mapped: {0}")
    @ValueSource(booleans = {true, false})
    void eachSizeStandsInForTheOtherUntilAllRunOut(boolean mapped) {
        int[] seeds = new int[BUFFERS];
        TestPe.run(2, mapped, pe -> {
            Outbox outbox = outbox(pe);
            if (pe.me == 0) {
                seeds[0] = 1;
                assertThat(fill(outbox, 1)).isZero();
                int seed = 2;
                for (int buffer : new int[] {8, 9, 10, 11, 7, 6, 5, 4, 3, 2, 1}) {
                    seeds[buffer] = seed += 2;
                    assertThat(fill(outbox, seed)).isEqualTo(buffer);
                }
                assertThat(List.of(fill(outbox, 100), fill(outbox, 101))).containsOnly(Outbox.NONE);
            }
            pe.barrier();
            if (pe.me == 1) {
                drain(pe, outbox, 9, seeds[9]);
                drain(pe, outbox, 2, seeds[2]);
                seeds[2] = 103;
                seeds[9] = 105;
                pe.quiet();
            }
            pe.barrier();
            if (pe.me == 0) {
                assertThat(List.of(fill(outbox, 103), fill(outbox, 105), fill(outbox, 107)))
                        .containsExactly(2, 9, Outbox.NONE);
            }
            pe.barrier();
            for (int buffer = 0; pe.me == 1 && buffer < BUFFERS; buffer++) {
                drain(pe, outbox, buffer, seeds[buffer]);
            }
        });
    }

    @Test
    void threadsNeverShareABuffer() {
        int threads = 3;
        int pieces = 60;
        BlockingQueue<int[]> filled = new LinkedBlockingQueue<>();
        TestPe.run(2, pe -> {
            Outbox outbox = outbox(pe);
            List<FutureTask<Void>> tasks = new ArrayList<>();
            for (int thread = 0; thread < threads; thread++) {
                int firstSeed = thread * pieces;
                tasks.add(new FutureTask<>(() -> {
                    for (int seed = firstSeed; seed < firstSeed + pieces; seed++) {
                        int[] note = pe.me == 0 ? new int[] {Outbox.NONE, seed} : filled.poll(20, SECONDS);
                        if (pe.me == 0) {
                            pe.awaitTrue(() -> (note[0] = fill(outbox, note[1])) != Outbox.NONE);
                            filled.add(note);
                        } else {
                            drain(pe, outbox, note[0], note[1]);
                        }
                    }
                    return null;
                }));
                Thread.ofPlatform().daemon().start(tasks.getLast());
            }
            for (FutureTask<Void> task : tasks) {
                task.get(20, SECONDS);
            }
        });
    }
}
