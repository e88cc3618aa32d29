package org.oshmem.spml.ucx;

import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.oshmem.JobFailedException;
import org.oshmem.ShmemException;
import org.oshmem.spi.AtomicOp;
import org.oshmem.spi.Memory;
import org.oshmem.spi.Segments;
import org.oshmem.spi.Spml;
import org.oshmem.spml.ucx.Loopback.Part;
import org.oshmem.spml.ucx.operation.OperationQueue;
import org.oshmem.spml.ucx.worker.BufferPool;

@ParameterizedClass
@ValueSource(booleans = {false, true})
class OperationQueueTest {
    /** More than the queue lets out at once. */
    private static final int LARGE = (int) ((OperationQueue.MAX_LARGE_PIECES + 3) * BufferPool.MAX_DATA);

    private static final int WORDS = LARGE / Long.BYTES;

    private final boolean byNic;

    OperationQueueTest(boolean byNic) {
        this.byNic = byNic;
    }

    private static Memory of(long... words) {
        return Memory.of(MemorySegment.ofArray(words));
    }

    private static long[] filled(int count, long value) {
        long[] words = new long[count];
        Arrays.fill(words, value);
        return words;
    }

    @Test
    void nonBlockingCallsFencesAndSmallPostsNeverWaitForTheTarget() throws Exception {
        try (Loopback job = new Loopback(2, byNic, 1)) {
            List<Part> source = job.region(LARGE), dest = job.region(LARGE), words = job.region(64);
            source.get(1).segment().fill((byte) 1);
            words.get(1).segment().set(JAVA_LONG, 8, 40);
            Spml spml = job.transports.getFirst().openContext();
            long[] read = new long[WORDS], old = new long[2], message = {5};
            Runnable resume = job.pause(1);
            job.onIdle = () -> {
                throw new AssertionError("a call waited");
            };
            spml.getNbi(of(read), 0, source.getFirst(), 0, LARGE, 1);
            spml.getNbi(source.getFirst(), 0, source.getFirst(), 0, LARGE, 1);
            spml.putSignalNbi(
                    dest.getFirst(), 0, of(filled(WORDS, 7)), 0, LARGE, AtomicOp.ADD, words.getFirst(), 0, 1, 1);
            spml.fetchAtomicNbi(of(old), 0, AtomicOp.ADD, words.getFirst(), 8, 8, 2, 0, 1);
            spml.fence();
            spml.fetchAtomicNbi(of(old), 8, AtomicOp.SWAP, words.getFirst(), 8, 8, 3, 0, 1);
            spml.putSignalNbi(dest.getFirst(), 0, of(), 0, 0, AtomicOp.ADD, words.getFirst(), 0, 0, 1);
            spml.putNbi(dest.getFirst(), 0, of(8), 0, 8, 1);
            spml.post(words.getFirst(), 16, of(message), 0, 8, 24, 6, 1);
            message[0] = -1;
            job.onIdle = () -> {};
            resume.run();
            spml.quiet();
            job.pollUntil(() -> words.get(1).word(3) == 6);

            assertThat(Arrays.stream(read).distinct()).containsExactly(0x0101010101010101L);
            assertThat(source.getFirst().segment().mismatch(source.get(1).segment()))
                    .isEqualTo(-1);
            assertThat(old).containsExactly(40, 42);
            assertThat(words.get(1).segment().toArray(JAVA_LONG)).startsWith(1, 3, 5, 6);
            assertThat(dest.get(1).word(0)).isEqualTo(8);
            assertThat(dest.get(1).word(WORDS - 1)).isEqualTo(7);
        }
    }

    @Test
    void aQuietWaitsNeitherForLaterOperationsNorForOtherContexts() throws Exception {
        try (Loopback job = new Loopback(3, byNic, 1)) {
            List<Part> region = job.region(LARGE);
            Part mine = region.getFirst();
            Spml spml = job.transports.getFirst().openContext(),
                    other = job.transports.getFirst().openContext();
            Runnable resumeFirst = job.pause(1), resumeSecond = job.pause(2);
            other.putNbi(mine, 0, mine, 0, LARGE, 2);
            spml.putNbi(mine, 0, of(1), 0, 8, 1);
            job.onIdle = () -> {
                job.onIdle = () -> {};
                spml.putNbi(mine, 0, mine, 0, LARGE, 2);
                resumeFirst.run();
            };
            spml.quiet();
            assertThat(region.get(1).word(0)).isEqualTo(1);

            // Nor does a paused PE, which has taken all the room for large pieces, hold up a put to another.
            spml.put(mine, 0, of(filled(1000, 2)), 0, 8000, 1);
            job.pollUntil(() -> region.get(1).word(999) == 2);
            resumeSecond.run();
            spml.quiet();
            other.quiet();
        }
    }

    @Test
    void detachWaitsForWhatIsInFlightAndLaterCallsAreRefused() throws Exception {
        try (Loopback job = new Loopback(2, byNic, 2)) {
            List<Part> source = job.region(LARGE), dest = job.region(LARGE);
            source.get(1).segment().fill((byte) 1);
            UcxTransport transport = job.transports.getFirst();
            Spml spml = transport.openContext();
            job.onIdle = job.pause(1);
            spml.getNbi(dest.getFirst(), 0, source.getFirst(), 0, LARGE, 1);
            transport.detach(dest.getFirst());
            assertThat(dest.getFirst().segment().mismatch(source.get(1).segment()))
                    .isEqualTo(-1);

            Part freed = dest.getFirst(), live = source.getFirst();
            assertThatThrownBy(() -> spml.getNbi(freed, 0, live, 0, LARGE, 1)).hasMessageContaining("has freed");
            assertThatThrownBy(() -> spml.putNbi(live, 0, freed, 0, LARGE, 1)).hasMessageContaining("has freed");
            assertThatThrownBy(() -> spml.get(of(0), 0, freed, 0, 8, 1)).hasMessageContaining("has freed");
        }
    }

    @Test
    void aCallWhoseWaitThrewLeavesItsMemoryAlone() throws Exception {
        try (Loopback job = new Loopback(2, byNic, 1);
                Arena confined = Arena.ofConfined()) {
            List<Part> region = job.region(LARGE);
            region.get(1).segment().fill((byte) 1);
            Spml spml = job.transports.getFirst().openContext();
            spml.get(of(0), 0, region.getFirst(), 0, 8, 1);
            MemorySegment dest = confined.allocate(LARGE);
            Runnable resume = job.pause(1);
            job.onIdle = () -> {
                throw new ShmemException("given up");
            };
            // Confined memory makes even this call wait.
            assertThatThrownBy(() -> spml.getNbi(Memory.of(dest), 0, region.getFirst(), 0, LARGE, 1))
                    .hasMessage("given up");
            job.onIdle = () -> {};
            resume.run();
            spml.quiet();
            assertThat(Arrays.stream(dest.toArray(JAVA_LONG)).distinct()).containsExactly(0L);

            spml.getNbi(Memory.of(dest), 0, region.getFirst(), 0, LARGE, 1);
            assertThat(dest.mismatch(region.get(1).segment())).isEqualTo(-1);
        }
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void anArenaThatIsClosedBeforeTheQuietFailsTheJob(boolean gets) throws Exception {
        try (Loopback job = new Loopback(2, byNic, 1)) {
            Part mine = job.region(LARGE).getFirst();
            Spml spml = job.transports.getFirst().openContext();
            Runnable resume = job.pause(1);
            try (Arena arena = Arena.ofShared()) {
                Memory local = Memory.of(arena.allocate(LARGE));
                spml.getNbi(of(new long[WORDS]), 0, mine, 0, LARGE, 1);
                if (gets) {
                    spml.getNbi(local, 0, mine, 0, LARGE, 1);
                } else {
                    spml.putNbi(mine, 0, local, 0, LARGE, 1);
                }
            }
            resume.run();
            assertThatThrownBy(spml::quiet)
                    .isInstanceOf(JobFailedException.class)
                    .hasMessageContaining("must not be freed before the next quiet");
        }
    }

    @Test
    void aWaitForALongTransferSaysWhenItMoves() {
        try (Loopback job = new Loopback(2, byNic, 1)) {
            long bytes = 80 << 20;
            Part mine = job.region(bytes).getFirst();
            Spml spml = job.transports.getFirst().openContext();
            spml.peek(of(0), 0, mine, 0, 0, 1);
            spml.getNbi(mine, 0, mine, 0, bytes, 1);
            spml.quiet();
            assertThat(job.waitsStarted.getAndSet(0)).isGreaterThan(1);
            spml.get(mine, 0, mine, 0, bytes, 1);
            assertThat(job.waitsStarted).hasValueGreaterThan(1);
        }
    }

    @Test
    void aSenderWaitsOnceTooMuchIsUnfinished() throws Exception {
        try (Loopback job = new Loopback(2, byNic, 1)) {
            List<Part> region = job.region(8);
            Spml spml = job.transports.getFirst().openContext();
            Runnable resume = job.pause(1);
            AtomicInteger made = new AtomicInteger(), madeAtFirstWait = new AtomicInteger(-1);
            job.onIdle = () -> {
                madeAtFirstWait.compareAndSet(-1, made.get());
                resume.run();
            };
            for (; made.get() < 2 * OperationQueue.MAX_UNFINISHED; made.incrementAndGet()) {
                spml.fetchAtomicNbi(of(0), 0, AtomicOp.ADD, region.getFirst(), 0, 8, 1, 0, 1);
            }
            spml.quiet();
            assertThat(madeAtFirstWait).hasValue(OperationQueue.MAX_UNFINISHED);
            assertThat(region.get(1).word(0)).isEqualTo(made.get());
        }
    }

    /** To the PE itself, the answer arrives while the request is still being served. */
    @ParameterizedTest
    @ValueSource(ints = {0, 1})
    void aSignalIsAppliedOnceAndOnlyAfterAllOfItsData(int pe) {
        try (Loopback job = new Loopback(2, byNic, 1)) {
            int words = (int) (2 * BufferPool.MAX_DATA / Long.BYTES + 1);
            List<Part> dest = job.region(8L * words), signal = job.region(16);
            Spml spml = job.transports.getFirst().openContext();
            int signals = 0;
            for (int count : new int[] {1, words - 1, words}) {
                int expected = ++signals;
                Memory data = of(filled(count, expected));
                spml.putSignalNbi(dest.getFirst(), 0, data, 0, 8L * count, AtomicOp.ADD, signal.getFirst(), 8, 1, pe);
                job.pollUntil(() -> Segments.getAcquire(signal.get(pe).segment(), 8) >= expected);
                assertThat(dest.get(pe).segment().asSlice(0, 8L * count).mismatch(data.segment()))
                        .isEqualTo(-1);
                spml.quiet();
                assertThat(signal.get(pe).segment().toArray(JAVA_LONG)).containsExactly(0, expected);
            }
        }
    }

    @Test
    void contextsShareABoundedPoolOfWorkers() {
        try (Loopback job = new Loopback(2, byNic, 3)) {
            List<Part> region = job.region(8);
            List<Spml> contexts = new ArrayList<>();
            for (int i = 0; i < 50; i++) {
                contexts.add(job.transports.getFirst().openContext());
                contexts.getLast().postAtomic(AtomicOp.ADD, region.getFirst(), 0, 8, 1, 1);
            }
            contexts.forEach(Spml::quiet);
            contexts.forEach(Spml::close);
            assertThat(region.get(1).word(0)).isEqualTo(50);
            assertThat(job.transports.getFirst().pool.all()).hasSize(3);
        }
    }

    /** Writes of every kind and route to the same words, with a fence after each, must act as if made one by one. */
    @Test
    void fencedWritesMatchASequentialModel() {
        int words = 70_000;
        Random random = new Random(byNic ? 1 : 2);
        try (Loopback job = new Loopback(3, byNic, 1)) {
            List<Part> region = job.region(8L * (words + 1));
            Part mine = region.getFirst();
            Spml spml = job.transports.getFirst().openContext();
            long[][] model = new long[3][words + 1];
            for (long value = 1; value <= 600; value++) {
                int pe = 1 + random.nextInt(2), count = new int[] {1, 100, 3000, words}[random.nextInt(4)];
                long[] expected = model[pe];
                Memory data = of(filled(count, value));
                int kind = random.nextInt(7);
                switch (kind) {
                    case 0 -> spml.put(mine, 0, data, 0, 8L * count, pe);
                    case 1 -> spml.putNbi(mine, 0, data, 0, 8L * count, pe);
                    case 2 -> spml.putStrided(mine, 0, 8, data, 0, 0, 8, count, pe);
                    case 3 -> spml.putSignal(mine, 0, data, 0, 8L * count, AtomicOp.ADD, mine, 8L * words, 1, pe);
                    case 4 -> spml.putSignalNbi(mine, 0, data, 0, 8L * count, AtomicOp.ADD, mine, 8L * words, 1, pe);
                    case 5 -> spml.postAtomic(AtomicOp.ADD, mine, 0, 8, value, pe);
                    default ->
                        assertThat(spml.fetchAtomic(AtomicOp.ADD, mine, 0, 8, value, 0, pe))
                                .isEqualTo(expected[0]);
                }
                if (kind >= 5) {
                    expected[0] += value;
                } else {
                    Arrays.fill(expected, 0, count, value);
                    expected[words] += kind >= 3 ? 1 : 0;
                }
                spml.fence();
                if (value % 40 == 0) {
                    spml.quiet();
                    for (int peer = 1; peer < 3; peer++) {
                        assertThat(region.get(peer).segment().mismatch(MemorySegment.ofArray(model[peer])))
                                .isEqualTo(-1);
                    }
                }
            }
        }
    }
}
