package org.oshmem.runtime.memory;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.LongConsumer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.oshmem.ElementType;
import org.oshmem.OutOfSymmetricMemoryException;
import org.oshmem.Span;
import org.oshmem.runtime.TestPe;
import org.oshmem.runtime.util.Hash;
import org.oshmem.spi.Region;

class HeapTest {
    @Test
    void arraysStartZeroedNeverOverlapAndLieAlikeOnAllPes() {
        TestPe.run(2, pe -> {
            Random random = new Random(1);
            List<LongArray> live = new ArrayList<>();
            long layout = 0;
            for (int step = 0; step < 40; step++) {
                if (!live.isEmpty() && random.nextInt(3) == 0) {
                    pe.heap.free(live.remove(random.nextInt(live.size())));
                }
                LongArray array = pe.longs(random.nextInt(1 << random.nextInt(18)));
                assertThat(holdsOnly(array, 0)).as("%s is zeroed", array).isTrue();
                assertThat(array.segment().address() % 64).isZero();
                array.fill(array.identity);
                live.add(array);
                layout = Hash.of(Hash.of(layout, array.heapAddress()), array.identity);
            }
            assertThat(live).allMatch(array -> holdsOnly(array, array.identity));
            assertThat(pe.control().allGather(Long.toString(layout))).containsOnly(Long.toString(layout));
        });
    }

    private static boolean holdsOnly(LongArray array, long value) {
        long[] expected = new long[(int) array.length];
        Arrays.fill(expected, value);
        return Arrays.equals(array.toArray(), expected);
    }

    @Test
    void getAndSetRefuseEveryIndexOutsideTheArrayEvenIfItsOffsetOverflows() {
        TestPe.run(1, pe -> {
            ByteArray bytes = (ByteArray) pe.heap.allocate(ElementType.BYTE, 4);
            ShortArray shorts = (ShortArray) pe.heap.allocate(ElementType.SHORT, 4);
            IntArray ints = (IntArray) pe.heap.allocate(ElementType.INT, 4);
            FloatArray floats = (FloatArray) pe.heap.allocate(ElementType.FLOAT, 4);
            DoubleArray doubles = (DoubleArray) pe.heap.allocate(ElementType.DOUBLE, 4);
            LongArray longs = pe.longs(8).slice(2, 4);
            List<LongConsumer> accesses = List.of(
                    bytes::get,
                    shorts::get,
                    ints::get,
                    floats::get,
                    doubles::get,
                    longs::get,
                    i -> bytes.set(i, (byte) 1),
                    i -> shorts.set(i, (short) 1),
                    i -> ints.set(i, 1),
                    i -> floats.set(i, 1),
                    i -> doubles.set(i, 1),
                    i -> longs.set(i, 1));
            for (long index : new long[] {-1, 4, 1L << 32, (1L << 61) + 1, 1L << 62, Long.MIN_VALUE}) {
                for (LongConsumer access : accesses) {
                    assertThatThrownBy(() -> access.accept(index))
                            .isInstanceOf(IndexOutOfBoundsException.class)
                            .hasMessageContaining("index " + index + " is outside the array, of length 4");
                }
            }
        });
    }

    @Test
    void theMapFindsAPeersElementsInEveryRegionByTheirHeapAddress() {
        TestPe.run(2, pe -> {
            List<LongArray> arrays = List.of(pe.longs(4), pe.longs(1 << 18), pe.longs(1 << 18), pe.longs(4));
            assertThat(arrays.stream().map(array -> array.region).distinct()).hasSizeGreaterThan(2);
            for (LongArray array : arrays) {
                for (long index : new long[] {0, array.length - 1}) {
                    array.set(index, array.identity + index + pe.me);
                    pe.barrier();
                    long[] read = new long[2];
                    pe.heapMap.get(
                            pe.world.spml,
                            (AbstractSpan<?>) Span.of(read),
                            1,
                            array.slice(index, 1).heapAddress(),
                            8,
                            1 - pe.me);
                    assertThat(read).containsExactly(0, array.identity + index + 1 - pe.me);
                }
            }
        });
    }

    @Test
    void reallocKeepsTheElementsAndDoesNotCountTheOldArrayAgainstTheCap() {
        TestPe.run(1, Map.of("shmem_base_symmetric_size", "32"), List.of(TestPe.transport(true)), pe -> {
            LongArray old = pe.longs(3);
            old.fill(7);
            assertThatThrownBy(() -> pe.longs(2))
                    .isInstanceOf(OutOfSymmetricMemoryException.class)
                    .hasMessageContaining("cap of 32 B (shmem_base_symmetric_size, set in the test)");
            assertThatThrownBy(() -> pe.heap.reallocate(old, 5)).isInstanceOf(OutOfSymmetricMemoryException.class);
            LongArray grown = (LongArray) pe.heap.reallocate(old, 4);
            assertThat(grown.toArray()).containsExactly(7, 7, 7, 0);
            assertThatThrownBy(() -> old.get(0)).hasMessageContaining("has been freed");
            assertThat(((LongArray) pe.heap.reallocate(grown, 1)).toArray()).containsExactly(7);
        });
    }

    @Test
    void alignsBelowAndAboveThePageSize() {
        TestPe.run(1, pe -> {
            for (long alignment : new long[] {1, 256, 4096, 1 << 16}) {
                assertThat(pe.heap
                                        .align(ElementType.BYTE, alignment, 3)
                                        .segment()
                                        .address()
                                % alignment)
                        .isZero();
            }
            for (long alignment : new long[] {0, 48, 1L << 31, Long.MIN_VALUE}) {
                assertThatThrownBy(() -> pe.heap.align(ElementType.BYTE, alignment, 3))
                        .hasMessageContaining("must be a power of two");
            }
        });
    }

    @Test
    void theRegionsOfLargeArraysAreAlignedForHugePagesAndAreNoLarger() {
        TestPe.run(2, pe -> {
            for (long bytes : new long[] {1 << 20, (5 << 20) + 4096}) {
                Region region = pe.longs(bytes / 8).region;
                assertThat(region.address() % (2 << 20)).isZero();
                assertThat(region.size()).isEqualTo(Math.max(bytes, 2 << 20));
            }
        });
    }

    @ParameterizedTest
    @CsvSource({"8192,200,2097152", "65536,30,2097152", "131072,9,36864", "16777216,9,36864"})
    void alignedArraysTakeMemoryInProportion(long alignment, int count, long heapBytes) {
        TestPe.run(2, pe -> {
            List<SymmetricArray<?>> arrays = new ArrayList<>();
            for (int i = 0; i < count; i++) {
                arrays.add(pe.heap.align(ElementType.LONG, alignment, 1));
            }
            assertThat(arrays).allMatch(array -> array.segment().address() % alignment == 0);
            assertThat(arrays.stream()
                            .map(array -> array.region)
                            .distinct()
                            .mapToLong(Region::size)
                            .sum())
                    .isEqualTo(heapBytes);
        });
    }

    @ParameterizedTest
    @ValueSource(longs = {1024, 32768, 1 << 20})
    void reallocKeepsTheAlignmentEvenThroughLengthZero(long alignment) {
        TestPe.run(2, pe -> {
            pe.longs(1 << 18);
            SymmetricArray<Long> array = pe.heap.align(ElementType.LONG, alignment, 1);
            for (long count : new long[] {3, 0, 5, 1 << 18, 1}) {
                pe.longs(1);
                array = pe.heap.reallocate(array, count);
                assertThat(array.length).isEqualTo(count);
                assertThat(count == 0 || array.segment().address() % alignment == 0)
                        .isTrue();
            }
        });
    }

    @Test
    void onePeMayAllocateAndFreeEmptyArraysAlone() {
        TestPe.run(2, pe -> {
            if (pe.me == 0) {
                LongArray empty = pe.longs(0);
                pe.heap.free(pe.heap.reallocate(empty, 0));
                pe.heap.free(pe.heap.align(ElementType.INT, 1 << 20, 0));
                assertThatThrownBy(empty::toArray).hasMessageContaining("has been freed");
            }
            String next = pe.longs(1).identity + " " + pe.longs(0).identity;
            assertThat(pe.control().allGather(next)).containsOnly(next);
        });
    }

    @Test
    void refusesImpossibleSizesAndSlices() {
        TestPe.run(1, pe -> {
            assertThatThrownBy(() -> pe.longs(-1)).isInstanceOf(IllegalArgumentException.class);
            assertThatThrownBy(() -> pe.longs(1L << 61))
                    .as("a size in bytes that wraps to 0")
                    .isInstanceOf(OutOfSymmetricMemoryException.class);
            LongArray array = pe.longs(4);
            assertThatThrownBy(() -> pe.heap.free(array.slice(0, 3))).hasMessageContaining("is a slice");
        });
    }
}
