package org.oshmem;

import org.oshmem.runtime.IntArray;

/** A symmetric array of {@code int}. On a device array, each {@link #get} and {@link #set} is a trip to the GPU. */
public sealed interface SymmetricInts extends Symmetric<Integer> permits IntArray {
    /** Reads this PE's element. */
    int get(long index);

    /** Writes this PE's element. */
    void set(long index, int value);

    /** Sets every element. */
    void fill(int value);

    /** A copy of this PE's elements. */
    int[] toArray();

    @Override
    SymmetricInts slice(long index, long length);
}
