package org.oshmem.spi;

import java.lang.foreign.MemorySegment;
import org.oshmem.ElementType;
import org.oshmem.Op;

/**
 * Does the arithmetic of a reduction for an {@link Algorithm}, so that the algorithm need not know the element type or
 * the operation. {@link Call#accumulator} returns it. Implemented by the runtime, with loops that the JIT vectorises.
 *
 * <p>It has two buffers of up to {@link #BLOCK} elements: the <em>running value</em> and the <em>operand</em>. To
 * reduce a block, {@link #start} with the first member's elements, {@link #load} and {@link #merge} each further
 * member's, and {@link #store} the result.
 *
 * <p>An algorithm that sends intermediate results between members must send them as <em>partial</em> results. These
 * have the precision of the arithmetic, which may be wider than the elements, and are not yet divided for an average.
 * Their format is private, so size buffers by {@link #partialBytes}. Only the final result is written with
 * {@code store}, so that it is rounded once, and an average does not overflow.
 *
 * <p>Offsets are in bytes, and counts in elements.
 */
public interface Accumulator {
    /**
     * The most elements that can be handled at a time. Split a longer array only at even indices, because a complex
     * number is two elements.
     */
    int BLOCK = 1024;

    /**
     * Returns the size in bytes of one element of a partial result: 4, 8 or, for the average of longs or doubles, 16. In
     * a team of up to 65,536 members it is at most four times the size of an element.
     */
    int partialBytes();

    /**
     * Returns the operation that combines partial results, so that a {@link Subgroup} can reduce them. Take them as an
     * array of {@link #partialType}, of which each has {@code partialBytes() / partialType().bytes()} elements.
     */
    default Op partialOp() {
        throw new UnsupportedOperationException("only the runtime's partial results have an operation");
    }

    /** Returns the type that {@link #partialOp} works on. */
    default ElementType<?> partialType() {
        throw new UnsupportedOperationException("only the runtime's partial results have a type");
    }

    /**
     * Reads elements into the running value.
     *
     * @param count the number of elements, up to {@link #BLOCK}. The other methods work on this many until the next
     *     start.
     */
    void start(MemorySegment source, long offset, int count);

    /** Like {@link #start(MemorySegment, long, int)}, but reads a partial result. */
    void startPartial(MemorySegment source, long offset, int count);

    /**
     * Sets the running value to the combination of two blocks that lie at the same offset in two segments. It equals a
     * start from {@code left}, a {@link #load} from {@code right} and a {@link #merge}, but may be faster.
     */
    void start(MemorySegment left, MemorySegment right, long offset, int count);

    /** Reads elements into the operand. */
    void load(MemorySegment source, long offset);

    /** Reads a partial result into the operand. */
    void loadPartial(MemorySegment source, long offset);

    /**
     * Replaces the running value with {@code running OP operand}, element by element. The order matters for
     * floating-point results, which must have the same bits on every member.
     */
    void merge();

    /**
     * Writes the running value as a final result: divided if it is an average, rounded to the element type, and
     * with the same bits for every NaN. The running value and the operand stay as they are.
     */
    void store(MemorySegment dest, long offset);

    /** Writes the running value as a partial result, of {@link #partialBytes} for each element. */
    void storePartial(MemorySegment dest, long offset);
}
