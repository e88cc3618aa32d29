package org.oshmem;

import org.oshmem.runtime.ShortArray;

/** A symmetric array of {@code short}. On a device array, each {@link #get} and {@link #set} is a trip to the GPU. */
public sealed interface SymmetricShorts extends Symmetric<Short> permits ShortArray {
    /** Reads this PE's element. */
    short get(long index);

    /** Writes this PE's element. */
    void set(long index, short value);

    /** Sets every element. */
    void fill(short value);

    /** A copy of this PE's elements. */
    short[] toArray();

    @Override
    SymmetricShorts slice(long index, long length);
}
