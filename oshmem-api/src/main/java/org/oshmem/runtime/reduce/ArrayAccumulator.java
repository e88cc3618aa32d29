package org.oshmem.runtime.reduce;

import java.lang.foreign.MemorySegment;
import java.util.function.IntFunction;
import org.oshmem.ElementType;
import org.oshmem.Op;
import org.oshmem.spi.Accumulator;

/**
 * The base class of the accumulators. They copy each block into Java arrays that are small enough for the first-level
 * cache, because the JIT vectorises loops over arrays, but not loops between segments that might overlap.
 *
 * @param <A> the type of the arrays in which the arithmetic is done
 */
abstract class ArrayAccumulator<A> implements Accumulator {
    final Accumulators.Kind kind;
    final int nPes;
    final A value;
    final A operand;
    private final A average;
    int count;

    ArrayAccumulator(Accumulators.Kind kind, int nPes, IntFunction<A> newArray) {
        this.kind = kind;
        this.nPes = nPes;
        this.value = newArray.apply(BLOCK);
        this.operand = newArray.apply(BLOCK);
        this.average = newArray.apply(kind == Accumulators.Kind.AVG ? BLOCK : 0);
    }

    @Override
    public final Op partialOp() {
        return kind.partialOp;
    }

    @Override
    public final ElementType<?> partialType() {
        if (value instanceof int[] || value instanceof long[]) {
            return value instanceof int[] ? ElementType.INT : ElementType.LONG;
        }
        return value instanceof float[] ? ElementType.FLOAT : ElementType.DOUBLE;
    }

    /** Reads {@link #count} values of the type in which the arithmetic is done. */
    abstract void read(MemorySegment source, long offset, A into);

    abstract void write(A from, MemorySegment dest, long offset);

    /** Divides the running value by the number of PEs, and leaves the result in {@code into}. */
    abstract void divide(A into);

    /** Reads the user's elements. A subclass overrides it if they are narrower than the type of the arithmetic. */
    void readElements(MemorySegment source, long offset, A into) {
        read(source, offset, into);
    }

    void writeElements(A from, MemorySegment dest, long offset) {
        write(from, dest, offset);
    }

    /** Reads a partial result. A subclass overrides it if that has more than one value for each element. */
    void readPartial(MemorySegment source, long offset, A into) {
        read(source, offset, into);
    }

    void writePartial(A from, MemorySegment dest, long offset) {
        write(from, dest, offset);
    }

    @Override
    public final void start(MemorySegment source, long offset, int elements) {
        count = elements;
        readElements(source, offset, value);
    }

    /**
     * Adds two blocks of native memory without copying them first, or returns false if copying is faster. Copying wins for
     * elements that must be widened, and for floats, since the JIT vectorises only loops that read integers from segments.
     */
    boolean trySum(MemorySegment left, MemorySegment right, long offset, A into, int n) {
        return false;
    }

    @Override
    public final void start(MemorySegment left, MemorySegment right, long offset, int elements) {
        if (kind == Accumulators.Kind.SUM
                && left.isNative()
                && right.isNative()
                && trySum(left, right, offset, value, elements)) {
            count = elements;
        } else {
            start(left, offset, elements);
            load(right, offset);
            merge();
        }
    }

    @Override
    public final void startPartial(MemorySegment source, long offset, int elements) {
        count = elements;
        readPartial(source, offset, value);
    }

    @Override
    public final void load(MemorySegment source, long offset) {
        readElements(source, offset, operand);
    }

    @Override
    public final void loadPartial(MemorySegment source, long offset) {
        readPartial(source, offset, operand);
    }

    @Override
    public final void store(MemorySegment dest, long offset) {
        if (kind == Accumulators.Kind.AVG) {
            divide(average);
        }
        writeElements(kind == Accumulators.Kind.AVG ? average : value, dest, offset);
    }

    @Override
    public final void storePartial(MemorySegment dest, long offset) {
        writePartial(value, dest, offset);
    }
}
