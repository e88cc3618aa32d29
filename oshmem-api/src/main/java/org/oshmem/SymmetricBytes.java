package org.oshmem;

import org.oshmem.runtime.ByteArray;

/** A symmetric array of {@code byte}. On a device array, each {@link #get} and {@link #set} is a trip to the GPU. */
public sealed interface SymmetricBytes extends Symmetric<Byte> permits ByteArray {
    /** Reads this PE's element. */
    byte get(long index);

    /** Writes this PE's element. */
    void set(long index, byte value);

    /** Sets every element. */
    void fill(byte value);

    /** A copy of this PE's elements. */
    byte[] toArray();

    @Override
    SymmetricBytes slice(long index, long length);
}
