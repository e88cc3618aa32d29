package org.oshmem.transfer.proxy;

import org.oshmem.ShmemException;

/**
 * Tells where the memory lies that a kernel wants to name in a bulk request. The proxy reaches this GPU's own memory
 * and pinned host memory. It leaves out managed memory, which may have to migrate first, and whatever the driver does
 * not know. The constants are those of {@code ProxyRequest::Place}.
 */
final class Places {
    static final byte OUT_OF_REACH = 0;
    static final byte ON_GPU = 1;
    static final byte ON_HOST = 2;

    private final Cuda cuda;
    private final long ownAddress;

    /** @param ownAddress any address of this GPU's memory */
    Places(Cuda cuda, long ownAddress) {
        this.cuda = cuda;
        this.ownAddress = ownAddress;
    }

    byte of(long address, long bytes) {
        long end = cuda.attribute(Cuda.CU_POINTER_ATTRIBUTE_RANGE_START_ADDR, address)
                + cuda.attribute(Cuda.CU_POINTER_ATTRIBUTE_RANGE_SIZE, address);
        if (bytes > end - address || cuda.attribute(Cuda.CU_POINTER_ATTRIBUTE_IS_MANAGED, address) != 0) {
            return OUT_OF_REACH;
        }
        return switch ((int) cuda.attribute(Cuda.CU_POINTER_ATTRIBUTE_MEMORY_TYPE, address)) {
            case Cuda.CU_MEMORYTYPE_DEVICE -> gpuOf(address) == gpuOf(ownAddress) ? ON_GPU : OUT_OF_REACH;
            case Cuda.CU_MEMORYTYPE_HOST ->
                cuda.attribute(Cuda.CU_POINTER_ATTRIBUTE_HOST_POINTER, address) == address ? ON_HOST : OUT_OF_REACH;
            default -> OUT_OF_REACH;
        };
    }

    /**
     * A failed job releases kernels whose requests are unfinished, and the program may then free their memory. The
     * driver would take such an address for ordinary host memory.
     */
    void checkNotFreed(long address) {
        if (cuda.attribute(Cuda.CU_POINTER_ATTRIBUTE_MEMORY_TYPE, address) == 0) {
            throw new ShmemException("the memory of a kernel's put or get was freed before that was complete");
        }
    }

    private long gpuOf(long address) {
        return cuda.attribute(Cuda.CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL, address);
    }
}
