package org.oshmem.runtime.memory;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.lang.foreign.Arena;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.oshmem.ElementType;
import org.oshmem.Span;
import org.oshmem.runtime.TestPe;
import org.oshmem.runtime.access.ContextCore;
import org.oshmem.runtime.bootstrap.ThreadJob;
import org.oshmem.runtime.health.Health;

class SpanChecksTest {
    private static final long LENGTH = 8;
    private static final long[] EDGES = {
        Long.MIN_VALUE, -1, 0, 1, 3, 7, 8, 9, 1L << 32, 1L << 61, 1L << 62, Long.MAX_VALUE - 7, Long.MAX_VALUE
    };

    private final Health health = new Health(new ThreadJob(1, false).member(0));
    private final AbstractSpan<?> span = (AbstractSpan<?>) Span.of(new long[(int) LENGTH]);

    private static boolean passes(Runnable check) {
        try {
            check.run();
            return true;
        } catch (IllegalArgumentException | IllegalStateException | IndexOutOfBoundsException _) {
            return false;
        }
    }

    /** Whether {@code a * b + c} is within the length, in arithmetic that cannot overflow. */
    private static boolean fits(long a, long b, long c) {
        return BigInteger.valueOf(a)
                        .multiply(BigInteger.valueOf(b))
                        .add(BigInteger.valueOf(c))
                        .compareTo(BigInteger.valueOf(LENGTH))
                <= 0;
    }

    @Test
    void rangesAndSlicesAgreeWithExactArithmetic() {
        for (long index : EDGES) {
            for (long count : EDGES) {
                boolean valid = index >= 0 && count >= 0 && fits(index, 1, count);
                assertThat(List.of(
                                passes(() -> span.checkRange("put", "dest", health, index, count)),
                                passes(() -> span.slice(index, count))))
                        .as("%d elements from %d", count, index)
                        .isEqualTo(List.of(valid, valid));
            }
        }
    }

    @Test
    void stridedRangesAgreeWithExactArithmetic() {
        List<String> wrong = new ArrayList<>();
        for (long stride : EDGES) {
            for (long size : EDGES) {
                for (long blocks : EDGES) {
                    boolean valid = blocks >= 0
                            && size >= 0
                            && stride >= size
                            && (blocks == 0 || size == 0 || fits(blocks - 1, stride, size));
                    if (passes(() -> span.checkStrided("iput", "dest", health, stride, size, blocks)) != valid) {
                        wrong.add(blocks + " blocks of " + size + " at stride " + stride);
                    }
                }
            }
        }
        assertThat(wrong).isEmpty();
    }

    @Test
    void theFastPathAcceptsExactlyTheRangesThatTheSlowPathDoes() {
        TestPe.run(1, pe -> {
            ContextCore slowPath = new ContextCore(pe.health, pe.guard, pe.routes, pe.world.members, null);
            LongArray array = pe.longs(20).slice(5, LENGTH);
            AbstractSpan<?> local = (AbstractSpan<?>) Span.of(new long[7]);
            List<String> wrong = new ArrayList<>();
            for (long index : EDGES) {
                for (long localIndex : EDGES) {
                    for (long count : EDGES) {
                        boolean fast = array.mappingForCopy(pe.health, index, local, localIndex, count, 0) != null;
                        if (fast != passes(() -> slowPath.put(array, index, local, localIndex, count, 0))) {
                            wrong.add(count + " elements from " + localIndex + " to " + index);
                        }
                    }
                }
            }
            assertThat(wrong).isEmpty();
        });
    }

    @Test
    void theFastPathAcceptsExactlyTheArraysThatTheSlowPathDoes() {
        TestPe.run(1, other -> {
            LongArray foreign = other.longs(1);
            TestPe.run(1, pe -> {
                ContextCore slowPath = new ContextCore(pe.health, pe.guard, pe.routes, pe.world.members, null);
                LongArray live = pe.longs(1);
                LongArray freed = pe.longs(1);
                pe.heap.free(freed);
                List<SymmetricArray<?>> arrays = List.of(live, freed, foreign, pe.heap.allocate(ElementType.DOUBLE, 1));
                List<AbstractSpan<?>> locals = new ArrayList<>(arrays);
                locals.add(span);
                for (SymmetricArray<?> array : arrays) {
                    for (AbstractSpan<?> local : locals) {
                        assertThat(array.mappingForCopy(pe.health, 0, local, 0, 1, 0) != null)
                                .as("%s from %s", array, local)
                                .isEqualTo(passes(() -> slowPath.put(array, 0, local, 0, 1, 0)));
                    }
                }
                assertThat(live.mappingForCopy(pe.health, 0, span, 0, 1, 0)).isNotNull();
                assertThatThrownBy(() -> foreign.checkUsable("put", "dest", pe.health))
                        .hasMessageContaining("belongs to another PE or job");
            });
        });
    }

    @Test
    void theOneWordPathAcceptsOnlyWhatTheGeneralOneDoes() {
        TestPe.run(1, pe -> {
            LongArray live = pe.longs(1);
            LongArray freed = pe.longs(1);
            pe.heap.free(freed);
            List<SymmetricArray<?>> arrays = List.of(
                    live,
                    freed,
                    live.slice(1, 0),
                    pe.heap.allocate(ElementType.DOUBLE, 1),
                    pe.heap.allocate(ElementType.INT, 2));
            for (SymmetricArray<?> array : arrays) {
                for (SymmetricArray<?> local : arrays) {
                    assertThat(array.mappingForWord(pe.health, local, 0))
                            .as("%s from %s", array, local)
                            .isSameAs(
                                    array.type.bytes() == Long.BYTES
                                            ? array.mappingForCopy(pe.health, 0, local, 0, 1, 0)
                                            : null);
                }
            }
        });
    }

    @Test
    void aSliceSharesTheElementsAndTheLifeOfItsArray() {
        TestPe.run(1, pe -> {
            LongArray array = pe.longs(6);
            LongArray slice = array.slice(1, 4).slice(1, 2);
            slice.fill(5);
            slice.set(1, 6);
            assertThat(array.toArray()).containsExactly(0, 0, 5, 6, 0, 0);
            assertThat(slice.identity).isEqualTo(array.slice(2, 1).identity).isNotEqualTo(array.identity);
            assertThatThrownBy(() -> slice.get(2)).hasMessage("get on PE 0: index 2 is outside the array, of length 2");
            pe.heap.free(array);
            assertThatThrownBy(() -> slice.set(0, 1)).hasMessage("set on PE 0: the array, long[2]#1+2, has been freed");
        });
    }

    @Test
    void aLocalSpanNoticesAClosedArenaAndReadOnlyMemory() {
        Span<Long> closed;
        try (Arena arena = Arena.ofConfined()) {
            closed = LocalSpan.of(ElementType.LONG, arena.allocate(8));
        }
        assertThatThrownBy(() -> Span.of(new long[1]).copyFrom(closed)).hasMessageContaining("arena is closed");
        AbstractSpan<?> readOnly = (AbstractSpan<?>) LocalSpan.of(ElementType.LONG, span.elements.asReadOnly());
        assertThatThrownBy(() -> readOnly.checkWritable("recv", health)).hasMessageContaining("read-only");
    }
}
