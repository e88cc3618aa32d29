package org.oshmem;

import org.oshmem.runtime.LongArray;

/** A symmetric array of {@code long}. On a device array, each {@link #get} and {@link #set} is a trip to the GPU. */
public sealed interface SymmetricLongs extends Symmetric<Long> permits LongArray {
    /** Reads this PE's element. */
    long get(long index);

    /** Writes this PE's element. */
    void set(long index, long value);

    /** Sets every element. */
    void fill(long value);

    /** A copy of this PE's elements. */
    long[] toArray();

    @Override
    SymmetricLongs slice(long index, long length);
}
