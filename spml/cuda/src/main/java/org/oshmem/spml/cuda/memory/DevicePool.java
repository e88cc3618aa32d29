package org.oshmem.spml.cuda.memory;

import java.lang.foreign.MemorySegment;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import org.oshmem.MemorySpace;
import org.oshmem.spi.Backing;
import org.oshmem.spml.cuda.driver.CudaContext;
import org.oshmem.spml.cuda.driver.Driver;

/**
 * A PE's memory on the GPU. CUDA IPC shares whole driver allocations, and the driver packs small ones together, so
 * exporting one would expose unrelated memory. Small pieces are therefore cut from slabs that this pool allocates, and
 * keeps until it closes.
 */
public final class DevicePool {
    private static final long GRANULE = 2 << 20;
    private static final long SLAB_BYTES = 8 << 20;
    private static final long MAX_PIECE = GRANULE / 2;
    private static final long ALIGNMENT = 4096;

    /**
     * One allocation of the driver. It counts its references, because when PEs are threads a peer may close a piece
     * after the pool has closed.
     */
    static final class Slab {
        final long address;
        private final CudaContext context;
        private final AtomicInteger references = new AtomicInteger(1);

        private Slab(CudaContext context, long bytes) {
            this.context = context;
            context.makeCurrent();
            long[] made = new long[1];
            int status = Driver.cuMemAlloc_v2(made, Math.ceilDiv(bytes, GRANULE) * GRANULE);
            if (status != Driver.CUDA_SUCCESS) {
                long[] free = new long[1];
                long[] total = new long[1];
                Driver.check(Driver.cuMemGetInfo_v2(free, total), "cuMemGetInfo");
                Driver.check(
                        status,
                        "with " + (free[0] >> 20) + " of the GPU's " + (total[0] >> 20) + " MiB free, cuMemAlloc");
            }
            this.address = made[0];
        }

        private void release() {
            if (references.decrementAndGet() == 0) {
                context.makeCurrent();
                Driver.check(Driver.cuMemFree_v2(address), "cuMemFree");
            }
        }
    }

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
        piece.slab().references.incrementAndGet();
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
