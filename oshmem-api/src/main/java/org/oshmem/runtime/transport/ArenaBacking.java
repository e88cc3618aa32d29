package org.oshmem.runtime.transport;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import org.oshmem.MemorySpace;
import org.oshmem.ShmemException;
import org.oshmem.runtime.util.ByteSizes;
import org.oshmem.spi.Backing;

/** Host memory from the JDK, for transports that need no special kind. */
final class ArenaBacking implements Backing {
    private final Arena arena = Arena.ofShared();
    private final MemorySegment segment;

    ArenaBacking(long bytes, long alignment) {
        try {
            segment = arena.allocate(bytes, alignment);
        } catch (OutOfMemoryError e) {
            arena.close();
            throw new ShmemException("the system refused " + ByteSizes.format(bytes), e);
        }
    }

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

    @Override
    public MemorySegment segment() {
        return segment;
    }

    @Override
    public void close() {
        arena.close();
    }
}
