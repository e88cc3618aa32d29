package org.oshmem.runtime.memory;

import org.jspecify.annotations.Nullable;
import org.oshmem.runtime.transport.SymmetricRegion;
import org.oshmem.spi.Region;

/**
 * What the heap and the spans need done in one memory space. They reach host elements by themselves, and leave all else
 * to this, so that they know nothing of GPUs.
 */
public interface SpaceAccess {
    /** One element of this PE's part of an array, in the low bytes of the result. */
    long read(SymmetricArray<?> array, long index);

    /** Sets {@code count} elements of {@code width} bytes in this PE's part of a region. */
    void fill(Region region, long offset, int width, long bits, long count);

    /** Copies all of {@code source}, which fits. One of the two is in this space, and the other here or on the host. */
    <T> void copy(AbstractSpan<T> dest, AbstractSpan<T> source);

    /** Whether work is under way that freeing memory would have to wait for. */
    boolean isBusy();

    /** Makes a new region of the heap usable. Inside a collective call on the world; returns some PE's problem, or null. */
    @Nullable
    String publish(SymmetricRegion region);
}
