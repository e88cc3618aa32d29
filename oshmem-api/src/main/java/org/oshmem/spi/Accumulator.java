package org.oshmem.spi;

import java.lang.foreign.MemorySegment;

/**
 * A call's reduction, on up to {@link #BLOCK} elements at a time: it holds a running value and one operand. Made by the
 * runtime, and vectorised.
 *
 * <p>A <em>partial</em> result is in the precision of the arithmetic, which may be wider than the elements, and is not
 * yet divided for an average. Algorithms pass partial results between members, and store once.
 */
public interface Accumulator {
    /** The most elements at a time. Split work at even indices only, since a complex number is two elements. */
    int BLOCK = 1024;

    /** The size of one element of a partial result. */
    int partialBytes();

    /** Sets the running value to {@code count} elements. The other methods then work on as many. */
    void start(MemorySegment source, long offset, int count);

    /** {@link #start} from a partial result. */
    void startPartial(MemorySegment source, long offset, int count);

    /** {@link #start}, {@link #load} and {@link #merge} at one offset in two memories, in fewer passes where it can. */
    void start(MemorySegment left, MemorySegment right, long offset, int count);

    /** Reads the operand. */
    void load(MemorySegment source, long offset);

    /** {@link #load} from a partial result. */
    void loadPartial(MemorySegment source, long offset);

    /** Combines the running value, on the left, with the operand. */
    void merge();

    /** Writes the running value as the result. Neither it nor the operand changes. */
    void store(MemorySegment dest, long offset);

    /** Writes the running value as a partial result. */
    void storePartial(MemorySegment dest, long offset);
}
