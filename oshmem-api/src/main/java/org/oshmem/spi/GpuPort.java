package org.oshmem.spi;

import java.lang.foreign.MemorySegment;
import org.jspecify.annotations.Nullable;
import org.oshmem.ShmemException;

/**
 * The operations on the GPU that a {@link Transfer} may use. The GPU's transport implements it. Memory that it
 * allocates starts as zeros, and is freed only when the GPU is closed.
 */
public interface GpuPort {
    /** Device memory as a Linux dma-buf. A network card that has registered it keeps it alive after it is closed. */
    interface DmaBuf extends AutoCloseable {
        /** Returns the file descriptor. */
        int descriptor();

        /** Returns where the memory that was asked for starts in the dma-buf, which consists of whole pages. */
        long offset();

        /** Closes the descriptor. */
        @Override
        void close();
    }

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

    /** Returns whether kernels on other GPUs that map this GPU's memory also see those writes in order. */
    default boolean ordersIncomingWritesForPeers() {
        return false;
    }

    /** Returns the GPU's PCI address as Linux writes it, such as {@code 0000:1b:00.0}, or null if it is not known. */
    default @Nullable String pciAddress() {
        return null;
    }

    /**
     * Exports device memory, so that a network card can register it with no help from a kernel module.
     *
     * @throws ShmemException if the GPU or its driver cannot do that
     */
    default DmaBuf exportDmaBuf(long address, long bytes) {
        throw new ShmemException("this GPU exports no dma-buf");
    }

    /**
     * Reports that the transfer has stopped working. That fails its self-test, so that the next transfer is tried; or
     * the job, once the transfer has been chosen. Call it from a thread of {@link TransferContext#startThread}, and
     * not after {@link Transfer#close} has returned.
     *
     * @param reason a clause for the user, such as "mlx5_0 reports a fatal error"
     */
    default void fail(String reason) {
        throw new ShmemException(reason);
    }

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
