package org.oshmem.runtime.transport;

import java.lang.foreign.MemorySegment;
import org.oshmem.MemorySpace;
import org.oshmem.ShmemException;
import org.oshmem.runtime.bootstrap.SharedArenas;
import org.oshmem.runtime.util.ByteSizes;
import org.oshmem.spi.Backing;

/** Host memory from the JDK, for transports that need no special kind. */
final class ArenaBacking implements Backing {
    private final SharedArenas.Lease lease;
    private final MemorySegment segment;

    ArenaBacking(long bytes, long alignment, SharedArenas.Lease lease) {
        this.lease = lease;
        try {
            segment = lease.arena().allocate(bytes, alignment);
        } catch (OutOfMemoryError e) {
            close();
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
        lease.end().run();
    }
}
