package org.oshmem;

import java.lang.foreign.MemorySegment;
import org.oshmem.runtime.LocalSpan;
import org.oshmem.runtime.View;

/**
 * Local memory with elements of one type: a symmetric array, a Java array, a {@link MemorySegment} or wrapped GPU memory. A span is a
 * view and copies nothing.
 *
 * @param <T> the element type's marker
 */
public sealed interface Span<T> permits Symmetric, View {
    /** A view of a Java array. */
    static Span<Byte> of(byte[] array) {
        return ofBytes(MemorySegment.ofArray(array));
    }

    /** A view of a Java array. */
    static Span<Short> of(short[] array) {
        return ofShorts(MemorySegment.ofArray(array));
    }

    /** A view of a Java array. */
    static Span<Integer> of(int[] array) {
        return ofInts(MemorySegment.ofArray(array));
    }

    /** A view of a Java array. */
    static Span<Long> of(long[] array) {
        return ofLongs(MemorySegment.ofArray(array));
    }

    /** A view of a Java array. */
    static Span<Float> of(float[] array) {
        return ofFloats(MemorySegment.ofArray(array));
    }

    /** A view of a Java array. */
    static Span<Double> of(double[] array) {
        return ofDoubles(MemorySegment.ofArray(array));
    }

    /** A view of a segment, which must hold a whole number of elements in native byte order. */
    static Span<Byte> ofBytes(MemorySegment segment) {
        return LocalSpan.of(ElementType.BYTE, segment);
    }

    /** A view of a segment, which must hold a whole number of elements in native byte order. */
    static Span<Short> ofShorts(MemorySegment segment) {
        return LocalSpan.of(ElementType.SHORT, segment);
    }

    /** A view of a segment, which must hold a whole number of elements in native byte order. */
    static Span<Integer> ofInts(MemorySegment segment) {
        return LocalSpan.of(ElementType.INT, segment);
    }

    /** A view of a segment, which must hold a whole number of elements in native byte order. */
    static Span<Long> ofLongs(MemorySegment segment) {
        return LocalSpan.of(ElementType.LONG, segment);
    }

    /** A view of a segment, which must hold a whole number of elements in native byte order. */
    static Span<Float> ofFloats(MemorySegment segment) {
        return LocalSpan.of(ElementType.FLOAT, segment);
    }

    /** A view of a segment, which must hold a whole number of elements in native byte order. */
    static Span<Double> ofDoubles(MemorySegment segment) {
        return LocalSpan.of(ElementType.DOUBLE, segment);
    }

    /** The elements' type. */
    ElementType<T> type();

    /** Where the elements lie. */
    MemorySpace space();

    /** The number of elements. */
    long length();

    /**
     * Where element 0 lies on the GPU, for other CUDA libraries. It is good until the array is freed.
     *
     * @throws UnsupportedOperationException for host memory
     */
    long deviceAddress();

    /** A view of {@code length} elements from {@code index} on. */
    Span<T> slice(long index, long length);

    /** Copies all of {@code source} to the start of this span. Either may be in any memory space. */
    void copyFrom(Span<T> source);
}
