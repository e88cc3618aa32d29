package org.oshmem.spml.cuda.memory;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import org.oshmem.spml.cuda.driver.CudaContext;
import org.oshmem.spml.cuda.driver.Driver;

/** Page-locked host memory, which the GPU reaches at the same address as the host. */
public final class PinnedMemory implements AutoCloseable {
    public final MemorySegment segment;
    private final Arena arena = Arena.ofShared();

    @SuppressWarnings("restricted") // the size is the one just allocated
    public PinnedMemory(CudaContext context, long bytes) {
        context.makeCurrent();
        long[] address = new long[1];
        Driver.check(Driver.cuMemHostAlloc(address, bytes, Driver.CU_MEMHOSTALLOC_DEVICEMAP), "cuMemHostAlloc");
        segment = MemorySegment.ofAddress(address[0]).reinterpret(bytes, arena, freed -> {
            context.makeCurrent();
            Driver.check(Driver.cuMemFreeHost(freed.address()), "cuMemFreeHost");
        });
    }

    @Override
    public void close() {
        arena.close();
    }
}
