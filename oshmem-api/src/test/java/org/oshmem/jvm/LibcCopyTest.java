package org.oshmem.jvm;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.Arrays;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.oshmem.spi.Segments;

class LibcCopyTest {
    private static final int MIB = 1 << 20;

    @BeforeAll
    static void itTakesOverOnceEnoughHasBeenCopied() {
        try (Arena arena = Arena.ofConfined()) {
            MemorySegment memory = arena.allocate(2 * MIB);
            for (int i = 0; !LibcCopy.tryCopy(memory, 0, memory, MIB, MIB, false); i++) {
                assertThat(i).isLessThan((int) (LibcCopy.BYTES_BEFORE_LINKING / MIB));
            }
        }
    }

    @Test
    void largeCopiesActLikeArraycopyEvenIfTheyOverlap() {
        Random random = new Random(1);
        byte[] expected = new byte[4 * MIB];
        random.nextBytes(expected);
        try (Arena arena = Arena.ofConfined()) {
            MemorySegment memory = arena.allocateFrom(JAVA_BYTE, expected);
            for (int i = 0; i < 40; i++) {
                int bytes = random.nextInt(30_000, i % 8 == 0 ? 3 * MIB : MIB);
                int to = random.nextInt(expected.length - bytes), from = random.nextInt(expected.length - bytes);
                System.arraycopy(expected, from, expected, to, bytes);
                if (random.nextBoolean()) {
                    Segments.copy(memory, to, memory, from, bytes);
                } else {
                    Segments.copyStreaming(memory, to, memory, from, bytes);
                }
            }
            assertThat(Arrays.mismatch(memory.toArray(JAVA_BYTE), expected)).isEqualTo(-1);
        }
    }

    @Test
    void misuseThrowsAsInTheJvmsCopy() {
        MemorySegment dest = Arena.ofAuto().allocate(MIB);
        MemorySegment source;
        try (Arena arena = Arena.ofConfined()) {
            source = arena.allocate(MIB).fill((byte) 1);
            assertThatThrownBy(() -> Segments.copy(dest, 1, source, 0, MIB))
                    .isInstanceOf(IndexOutOfBoundsException.class);
            assertThatThrownBy(() -> Segments.copy(dest, 0, source, -1, MIB))
                    .isInstanceOf(IndexOutOfBoundsException.class);
            assertThatThrownBy(() -> Segments.copy(dest.asReadOnly(), 0, source, 0, MIB))
                    .isInstanceOf(IllegalArgumentException.class);
            assertThatThrownBy(() -> CompletableFuture.runAsync(() -> Segments.copy(dest, 0, source, 0, MIB))
                            .get(20, TimeUnit.SECONDS))
                    .hasCauseInstanceOf(WrongThreadException.class);
        }
        assertThatThrownBy(() -> Segments.copy(dest, 0, source, 0, MIB)).isInstanceOf(IllegalStateException.class);
        assertThat(dest.mismatch(MemorySegment.ofArray(new byte[MIB]))).isEqualTo(-1);
    }

    @Test
    void aCloseWaitsForTheCopyThatHoldsItsArena() throws InterruptedException {
        Arena arena = Arena.ofShared();
        MemorySegment memory = arena.allocate(4 * MIB);
        CountDownLatch copying = new CountDownLatch(10);
        CompletableFuture<Void> copier = CompletableFuture.runAsync(() -> {
            for (long end = System.nanoTime() + TimeUnit.SECONDS.toNanos(20);
                    System.nanoTime() < end;
                    copying.countDown()) {
                Segments.copy(memory, 0, memory, 2 * MIB, 2 * MIB);
            }
        });
        assertThat(copying.await(20, TimeUnit.SECONDS)).isTrue();
        LibcCopy.suspend(arena::close);
        assertThatThrownBy(() -> copier.get(30, TimeUnit.SECONDS)).hasCauseInstanceOf(IllegalStateException.class);
    }
}
