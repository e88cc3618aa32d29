package org.oshmem;

import java.lang.foreign.MemorySegment;
import org.oshmem.runtime.SymmetricArray;

/**
 * An array that every PE has, and that the others can read and write; or a slice of one. Its own methods touch this
 * PE's part, as plain loads and stores: to see a peer's writes, wait for them or pass a barrier first.
 *
 * @param <T> the element type's marker
 */
public sealed interface Symmetric<T> extends Span<T>
        permits SymmetricBytes,
                SymmetricShorts,
                SymmetricInts,
                SymmetricLongs,
                SymmetricFloats,
                SymmetricDoubles,
                SymmetricArray {
    /**
     * This PE's elements, with no copy. After the array is freed the segment is another array's memory or throws.
     *
     * @throws UnsupportedOperationException for a device array
     */
    MemorySegment segment();

    @Override
    Symmetric<T> slice(long index, long length);
}
