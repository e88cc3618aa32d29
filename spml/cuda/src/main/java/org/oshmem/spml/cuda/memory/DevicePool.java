package org.oshmem.spml.cuda.memory;

import java.lang.foreign.MemorySegment;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.oshmem.MemorySpace;
import org.oshmem.spi.Backing;
import org.oshmem.spml.cuda.driver.CudaContext;

/**
 * A PE's memory on the GPU. CUDA IPC shares whole driver allocations, and the driver packs small ones together, so
 * exporting one would expose unrelated memory. Small pieces are therefore cut from slabs that this pool allocates, and
 * keeps until it closes.
 */
public final class DevicePool {
    private static final long SLAB_BYTES = 8 << 20;
    private static final long MAX_PIECE = Slab.GRANULE / 2;
    private static final long ALIGNMENT = 4096;

    /** Part of a slab, or all of it. */
    public record Piece(DevicePool pool, Slab slab, long address, long size) implements Backing {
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
            if (size <= MAX_PIECE) {
                pool.recycle(this);
            }
            slab.release();
        }
    }

    private final CudaContext context;
    private final List<Slab> slabs = new ArrayList<>();
    private final Map<Long, Deque<Piece>> freeBySize = new HashMap<>();
    private long usedInLastSlab = SLAB_BYTES;

    public DevicePool(CudaContext context) {
        this.context = context;
    }

    /** The memory is not zeroed. */
    public synchronized Piece allocate(long bytes) {
        if (bytes > MAX_PIECE) {
            Slab whole = new Slab(context, bytes);
            return new Piece(this, whole, whole.address, bytes);
        }
        Piece piece = free(bytes).poll();
        if (piece == null) {
            if (bytes > SLAB_BYTES - usedInLastSlab) {
                slabs.add(new Slab(context, SLAB_BYTES));
                usedInLastSlab = 0;
            }
            piece = new Piece(this, slabs.getLast(), slabs.getLast().address + usedInLastSlab, bytes);
            usedInLastSlab += Math.ceilDiv(bytes, ALIGNMENT) * ALIGNMENT;
        }
        piece.slab().retain();
        return piece;
    }

    private Deque<Piece> free(long bytes) {
        return freeBySize.computeIfAbsent(bytes, _ -> new ArrayDeque<>());
    }

    private synchronized void recycle(Piece piece) {
        free(piece.size()).push(piece);
    }

    public synchronized void close() {
        slabs.forEach(Slab::release);
        slabs.clear();
    }
}
