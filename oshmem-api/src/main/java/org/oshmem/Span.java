package org.oshmem;

import java.lang.foreign.MemorySegment;
import org.oshmem.runtime.memory.AbstractSpan;
import org.oshmem.runtime.memory.LocalSpan;

/**
 * A range of the calling PE's own memory, with elements of one type. It is what calls take for their local side, such
 * as the source of a put. It can be a {@link Symmetric} array, a Java array, a {@link MemorySegment}, or another
 * library's GPU memory from {@link org.oshmem.device.Device#wrap}.
 *
 * <p>A span is a view: making one copies nothing, and writes through it change the underlying memory.
 *
 * @param <T> the element type's wrapper class, such as {@code Long}; elements are never boxed
 */
public sealed interface Span<T> permits Symmetric, AbstractSpan {
    /** Returns a view of a whole Java array. */
    static Span<Byte> of(byte[] array) {
        return new LocalSpan<>(ElementType.BYTE, array, MemorySegment.ofArray(array), array.length);
    }

    /** Returns a view of a whole Java array. */
    static Span<Short> of(short[] array) {
        return new LocalSpan<>(ElementType.SHORT, array, MemorySegment.ofArray(array), array.length);
    }

    /** Returns a view of a whole Java array. */
    static Span<Integer> of(int[] array) {
        return new LocalSpan<>(ElementType.INT, array, MemorySegment.ofArray(array), array.length);
    }

    /** Returns a view of a whole Java array. */
    static Span<Long> of(long[] array) {
        return new LocalSpan<>(ElementType.LONG, array, MemorySegment.ofArray(array), array.length);
    }

    /** Returns a view of a whole Java array. */
    static Span<Float> of(float[] array) {
        return new LocalSpan<>(ElementType.FLOAT, array, MemorySegment.ofArray(array), array.length);
    }

    /** Returns a view of a whole Java array. */
    static Span<Double> of(double[] array) {
        return new LocalSpan<>(ElementType.DOUBLE, array, MemorySegment.ofArray(array), array.length);
    }

    /** Returns a view of a segment as bytes: see {@link #ofLongs}. */
    static Span<Byte> ofBytes(MemorySegment segment) {
        return LocalSpan.of(ElementType.BYTE, segment);
    }

    /** Returns a view of a segment as shorts: see {@link #ofLongs}. */
    static Span<Short> ofShorts(MemorySegment segment) {
        return LocalSpan.of(ElementType.SHORT, segment);
    }

    /** Returns a view of a segment as ints: see {@link #ofLongs}. */
    static Span<Integer> ofInts(MemorySegment segment) {
        return LocalSpan.of(ElementType.INT, segment);
    }

    /**
     * Returns a view of a segment as longs, in native byte order.
     *
     * @param segment host memory, which need not be aligned. Its arena must stay open while the span is used. A call
     *     throws before it starts if the arena is closed or confined to another thread, or if it would write to a
     *     segment that is read-only.
     * @throws IllegalArgumentException if the segment's size is not a whole number of elements
     */
    static Span<Long> ofLongs(MemorySegment segment) {
        return LocalSpan.of(ElementType.LONG, segment);
    }

    /** Returns a view of a segment as floats: see {@link #ofLongs}. */
    static Span<Float> ofFloats(MemorySegment segment) {
        return LocalSpan.of(ElementType.FLOAT, segment);
    }

    /** Returns a view of a segment as doubles: see {@link #ofLongs}. */
    static Span<Double> ofDoubles(MemorySegment segment) {
        return LocalSpan.of(ElementType.DOUBLE, segment);
    }

    /** Returns the type of the elements. */
    ElementType<T> type();

    /** Returns whether the elements are in host memory or on the GPU. */
    MemorySpace space();

    /** Returns the number of elements. */
    long length();

    /**
     * Returns the GPU address of element 0, to pass to other CUDA libraries. It is valid until the memory is freed.
     *
     * @throws UnsupportedOperationException if the span is in host memory
     */
    long deviceAddress();

    /**
     * Returns a view of {@code length} elements, starting at {@code index}. Use it where C would pass a pointer into an
     * array. A slice of a symmetric array is symmetric too.
     *
     * @throws IndexOutOfBoundsException if that range is not within this span
     */
    Span<T> slice(long index, long length);

    /**
     * Copies all of {@code source} to the start of this span, within the calling PE, and returns when the copy is
     * complete. Either span may be in host or device memory. It does not wait for work on the program's GPU streams.
     *
     * @throws IndexOutOfBoundsException if {@code source} is longer than this span
     */
    void copyFrom(Span<T> source);
}
