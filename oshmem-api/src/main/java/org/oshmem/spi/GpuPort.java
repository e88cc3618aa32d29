package org.oshmem.spi;

import java.lang.foreign.MemorySegment;

/**
 * The operations on the GPU that a {@link Transfer} may use. The GPU's transport implements it. Memory that it
 * allocates starts as zeros, and is freed only when the GPU is closed.
 */
public interface GpuPort {
    /** Allocates pinned host memory, which kernels and streams can reach at the same address as the host. */
    MemorySegment pinned(long bytes);

    /** Allocates device memory, and returns its address. */
    long allocate(long bytes);

    /** Writes 64-bit words to consecutive places in device memory, from {@code address} on. */
    void write(long address, long... words);

    /**
     * Makes existing host memory, or a register of another device, accessible to kernels.
     *
     * @param address its address on the host
     * @param isRegister whether it is memory-mapped I/O, such as a network card's doorbell
     * @return the address at which kernels reach it
     */
    long map(long address, long bytes, boolean isRegister);

    /** Undoes every {@link #map}. */
    void unmapAll();

    /**
     * Returns whether a running kernel sees a network card's writes to GPU memory in the order in which they were made.
     */
    boolean ordersIncomingWrites();

    /** Makes a stream whose copies never have to wait for a running kernel. */
    Gpu.Stream createStream();

    /**
     * Enqueues a helper kernel of the transfer's own, as one block of as many threads as its launch bounds allow. The
     * kernel must end by itself. It may be unable to start while users' kernels fill the GPU, so the transfer must not
     * depend on it then.
     *
     * @param kernel the name of a kernel that the transfer's header defines if {@code OSHMEM_TRANSFER_KERNELS} is set
     * @param arguments those after the first parameter, which is the PE's {@code State} and is filled in
     * @return false if there is no such kernel
     */
    default boolean launch(String kernel, Gpu.Stream stream, long... arguments) {
        return false;
    }
}
