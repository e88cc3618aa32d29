package org.oshmem;

import org.oshmem.runtime.memory.IntArray;

/**
 * A {@link Symmetric} array of {@code int}. These methods access the calling PE's own elements. On a device array, each
 * {@link #get} and {@link #set} is a separate transfer to or from the GPU, so use {@link #toArray} or {@link #copyFrom}
 * for many elements.
 */
public sealed interface SymmetricInts extends Symmetric<Integer> permits IntArray {
    /**
     * Reads one of this PE's elements. To wait for another PE to write it, use {@link Waits} or a barrier, not a loop.
     */
    int get(long index);

    /** Writes one of this PE's elements. */
    void set(long index, int value);

    /** Sets all of this PE's elements to {@code value}. */
    void fill(int value);

    /**
     * Copies this PE's elements into a new Java array.
     *
     * @throws IllegalStateException if there are more elements than a Java array can hold
     */
    int[] toArray();

    @Override
    SymmetricInts slice(long index, long length);
}
