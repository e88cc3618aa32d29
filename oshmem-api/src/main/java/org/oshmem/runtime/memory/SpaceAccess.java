package org.oshmem.runtime.memory;

import org.jspecify.annotations.Nullable;
import org.oshmem.runtime.transport.SymmetricRegion;
import org.oshmem.spi.Region;

/**
 * The operations on memory that differ between memory spaces. The heap and the spans load and store single host
 * elements themselves, and leave all else to this interface, so that they need not know about GPUs.
 */
public interface SpaceAccess {
    /** One element of this PE's part of an array, in the low bytes of the result. */
    long read(SymmetricArray<?> array, long index);

    /** Sets {@code count} elements of {@code width} bytes in this PE's part of a region. */
    void fill(Region region, long offset, int width, long bits, long count);

    /**
     * Copies all of {@code source}, which is known to fit. One span is in this memory space, and the other is in this
     * one or on the host.
     */
    <T> void copy(AbstractSpan<T> dest, AbstractSpan<T> source);

    /** Whether work is under way that freeing memory would have to wait for. */
    boolean isBusy();

    /**
     * Prepares a new region of the heap for use, for example by telling kernels about it. It is called on all PEs
     * inside a collective call on the world, and returns null or the reason why it failed on some PE.
     */
    @Nullable
    String publish(SymmetricRegion region);
}
