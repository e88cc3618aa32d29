package org.oshmem.runtime.device;

import java.lang.foreign.MemorySegment;
import org.oshmem.MemorySpace;
import org.oshmem.spi.Gpu;
import org.oshmem.spi.Memory;

/** Another library's memory on a PE's GPU. */
record WrappedMemory(Gpu gpu, long address, long size) implements Memory {
    @Override
    public MemorySpace space() {
        return MemorySpace.DEVICE;
    }

    @Override
    public MemorySegment segment() {
        throw new UnsupportedOperationException("device memory has no segment");
    }
}
