package org.oshmem.itests;

import static org.assertj.core.api.Assertions.assertThat;

import java.lang.foreign.MemorySegment;
import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;
import java.util.function.Function;
import org.oshmem.ElementType;
import org.oshmem.Span;

/** Arrays of any type and memory space as bytes, so that one model serves them all. */
final class Raw {
    static final List<ElementType<?>> TYPES = List.of(
            ElementType.BYTE,
            ElementType.SHORT,
            ElementType.INT,
            ElementType.LONG,
            ElementType.FLOAT,
            ElementType.DOUBLE);

    private Raw() {}

    @SuppressWarnings("unchecked")
    static <T> Span<T> span(ElementType<T> type, byte[] bytes) {
        MemorySegment segment = MemorySegment.ofArray(bytes);
        List<Function<MemorySegment, Span<?>>> makers =
                List.of(Span::ofBytes, Span::ofShorts, Span::ofInts, Span::ofLongs, Span::ofFloats, Span::ofDoubles);
        return (Span<T>) makers.get(TYPES.indexOf(type)).apply(segment);
    }

    static <T> byte[] read(Span<T> array) {
        byte[] bytes = new byte[(int) array.length() * array.type().bytes()];
        span(array.type(), bytes).copyFrom(array);
        return bytes;
    }

    static <T> void write(Span<T> array, byte[] bytes) {
        array.copyFrom(span(array.type(), bytes));
    }

    /** The same bytes for the same seed and PE, wherever they are made. */
    static byte[] random(long seed, int pe, int bytes) {
        byte[] data = new byte[bytes];
        new SplittableRandom(seed * 10_007 + pe).nextBytes(data);
        return data;
    }

    static void assertSame(byte[] actual, byte[] expected, Object what) {
        assertThat(Arrays.mismatch(actual, expected))
                .as("first wrong byte in %s", what)
                .isEqualTo(-1);
    }
}
