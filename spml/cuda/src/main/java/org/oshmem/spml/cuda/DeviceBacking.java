package org.oshmem.spml.cuda;

import java.lang.foreign.MemorySegment;
import org.oshmem.MemorySpace;
import org.oshmem.spi.Backing;

/** Memory on the GPU. */
record DeviceBacking(CudaContext context, long address, long size) implements Backing {
    /** The driver packs smaller allocations together, and sharing one with another process would share them all. */
    private static final long GRANULE = 2 << 20;

    static DeviceBacking allocate(CudaContext context, long bytes) {
        context.makeCurrent();
        long[] address = new long[1];
        int status = Driver.cuMemAlloc_v2(address, Math.ceilDiv(bytes, GRANULE) * GRANULE);
        if (status != Driver.CUDA_SUCCESS) {
            long[] free = new long[1];
            long[] total = new long[1];
            Driver.check(Driver.cuMemGetInfo_v2(free, total), "cuMemGetInfo");
            Driver.check(
                    status, "with " + (free[0] >> 20) + " of the GPU's " + (total[0] >> 20) + " MiB free, cuMemAlloc");
        }
        return new DeviceBacking(context, address[0], bytes);
    }

    @Override
    public MemorySpace space() {
        return MemorySpace.DEVICE;
    }

    @Override
    public MemorySegment segment() {
        throw new UnsupportedOperationException("device memory has no segment");
    }

    @Override
    public void close() {
        context.makeCurrent();
        Driver.check(Driver.cuMemFree_v2(address), "cuMemFree");
    }
}
