package org.oshmem;

import org.oshmem.runtime.FloatArray;

/** A symmetric array of {@code float}. On a device array, each {@link #get} and {@link #set} is a trip to the GPU. */
public sealed interface SymmetricFloats extends Symmetric<Float> permits FloatArray {
    /** Reads this PE's element. */
    float get(long index);

    /** Writes this PE's element. */
    void set(long index, float value);

    /** Sets every element. */
    void fill(float value);

    /** A copy of this PE's elements. */
    float[] toArray();

    @Override
    SymmetricFloats slice(long index, long length);
}
