package org.oshmem;

import org.oshmem.runtime.memory.FloatArray;

/**
 * A {@link Symmetric} array of {@code float}. These methods access the calling PE's own elements. On a device array,
 * each {@link #get} and {@link #set} is a separate transfer to or from the GPU, so use {@link #toArray} or
 * {@link #copyFrom} for many elements.
 */
public sealed interface SymmetricFloats extends Symmetric<Float> permits FloatArray {
    /**
     * Reads one of this PE's elements. To wait for another PE to write it, use {@link Waits} or a barrier, not a loop.
     */
    float get(long index);

    /** Writes one of this PE's elements. */
    void set(long index, float value);

    /** Sets all of this PE's elements to {@code value}. */
    void fill(float value);

    /**
     * Copies this PE's elements into a new Java array.
     *
     * @throws IllegalStateException if there are more elements than a Java array can hold
     */
    float[] toArray();

    @Override
    SymmetricFloats slice(long index, long length);
}
