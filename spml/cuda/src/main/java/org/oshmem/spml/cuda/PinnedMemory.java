package org.oshmem.spml.cuda;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;

/** Host memory that the GPU reaches at the same address. */
final class PinnedMemory implements AutoCloseable {
    final MemorySegment segment;
    private final Arena arena = Arena.ofShared();

    @SuppressWarnings("restricted") // the size is the one just allocated
    PinnedMemory(CudaContext context, long bytes) {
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
