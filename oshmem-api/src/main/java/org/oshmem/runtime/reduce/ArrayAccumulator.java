package org.oshmem.runtime.reduce;

import java.lang.foreign.MemorySegment;
import java.util.function.IntFunction;
import org.oshmem.spi.Accumulator;

/**
 * What the accumulators share. They work on Java arrays that stay in the first-level cache, because the JIT vectorises
 * loops over arrays, but not loops between segments that might overlap.
 *
 * @param <A> the array type of the arithmetic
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

    abstract void read(MemorySegment source, long offset, A into);

    abstract void write(A from, MemorySegment dest, long offset);

    abstract void divide(A into);

    /** Differs from {@link #read} where elements are narrower than the arithmetic. */
    void readElements(MemorySegment source, long offset, A into) {
        read(source, offset, into);
    }

    void writeElements(A from, MemorySegment dest, long offset) {
        write(from, dest, offset);
    }

    @Override
    public final void start(MemorySegment source, long offset, int elements) {
        count = elements;
        readElements(source, offset, value);
    }

    /** Sets the value to a sum of native memories. The loop vectorises, since an array cannot overlap them. */
    abstract void sum(MemorySegment left, MemorySegment right, long offset, A into, int n);

    /** Whether elements are as wide as the arithmetic. */
    boolean isExact() {
        return true;
    }

    @Override
    public final void start(MemorySegment left, MemorySegment right, long offset, int elements) {
        if (kind == Accumulators.Kind.SUM && isExact() && left.isNative() && right.isNative()) {
            count = elements;
            sum(left, right, offset, value, elements);
        } else {
            start(left, offset, elements);
            load(right, offset);
            merge();
        }
    }

    @Override
    public final void startPartial(MemorySegment source, long offset, int elements) {
        count = elements;
        read(source, offset, value);
    }

    @Override
    public final void load(MemorySegment source, long offset) {
        readElements(source, offset, operand);
    }

    @Override
    public final void loadPartial(MemorySegment source, long offset) {
        read(source, offset, operand);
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
        write(value, dest, offset);
    }
}
