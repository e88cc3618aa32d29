package org.oshmem.spi;

import java.lang.foreign.MemorySegment;
import org.oshmem.MemorySpace;

record HostMemory(MemorySegment segment) implements Memory {
    @Override
    public MemorySpace space() {
        return MemorySpace.HOST;
    }

    @Override
    public long size() {
        return segment.byteSize();
    }

    @Override
    public long address() {
        return segment.address();
    }
}
