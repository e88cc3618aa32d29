package org.oshmem;

import org.oshmem.runtime.DoubleArray;

/** A symmetric array of {@code double}. On a device array, each {@link #get} and {@link #set} is a trip to the GPU. */
public sealed interface SymmetricDoubles extends Symmetric<Double> permits DoubleArray {
    /** Reads this PE's element. */
    double get(long index);

    /** Writes this PE's element. */
    void set(long index, double value);

    /** Sets every element. */
    void fill(double value);

    /** A copy of this PE's elements. */
    double[] toArray();

    @Override
    SymmetricDoubles slice(long index, long length);
}
