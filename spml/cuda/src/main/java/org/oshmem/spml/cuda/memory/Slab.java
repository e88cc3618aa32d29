package org.oshmem.spml.cuda.memory;

import java.util.Map;
import java.util.Queue;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;
import org.oshmem.spml.cuda.driver.CudaContext;
import org.oshmem.spml.cuda.driver.Driver;

/**
 * One allocation of the driver. It counts its references, because a peer in this process may go on using it after its
 * owner has failed.
 */
final class Slab {
    static final long GRANULE = 2 << 20;

    private static final AtomicLong LAST_ID = new AtomicLong();
    private static final Map<Long, Slab> LIVE = new ConcurrentHashMap<>();

    /** Slabs of failed jobs that have no references here, but that another process may still map. */
    private static final Queue<Slab> ABANDONED = new ConcurrentLinkedQueue<>();

    /** Never 0, and unlike an address never used again. */
    final long id = LAST_ID.incrementAndGet();

    final long address;
    private final CudaContext context;
    private final AtomicInteger references = new AtomicInteger(1);
    private volatile boolean mayBeMapped;

    Slab(CudaContext context, long bytes) {
        this.context = context;
        long[] made = new long[1];
        int status = allocate(made, bytes);
        if (status != Driver.CUDA_SUCCESS && freeAbandoned()) {
            status = allocate(made, bytes);
        }
        if (status != Driver.CUDA_SUCCESS) {
            long[] free = new long[1];
            long[] total = new long[1];
            Driver.check(Driver.cuMemGetInfo_v2(free, total), "cuMemGetInfo");
            Driver.check(
                    status, "with " + (free[0] >> 20) + " of the GPU's " + (total[0] >> 20) + " MiB free, cuMemAlloc");
        }
        this.address = made[0];
        LIVE.put(id, this);
    }

    private int allocate(long[] made, long bytes) {
        context.makeCurrent();
        return Driver.cuMemAlloc_v2(made, Math.ceilDiv(bytes, GRANULE) * GRANULE);
    }

    /** A JVM that outlives its failed jobs needs their memory back in the end. Returns whether there was any. */
    private static boolean freeAbandoned() {
        boolean hadAny = false;
        for (Slab slab = ABANDONED.poll(); slab != null; slab = ABANDONED.poll()) {
            slab.free();
            hadAny = true;
        }
        return hadAny;
    }

    /** Takes a reference to another PE's slab in this process; null if it has been released. */
    static @Nullable Slab borrow(long id) {
        Slab slab = LIVE.get(id);
        return slab != null && slab.references.getAndUpdate(count -> count == 0 ? 0 : count + 1) > 0 ? slab : null;
    }

    /** The caller must hold a reference already. */
    void retain() {
        references.incrementAndGet();
    }

    /** Says that no one can tell when other processes stop mapping it. CUDA forbids freeing it before then. */
    void abandon() {
        mayBeMapped = true;
    }

    void release() {
        if (references.decrementAndGet() == 0) {
            LIVE.remove(id);
            if (mayBeMapped) {
                ABANDONED.add(this);
            } else {
                free();
            }
        }
    }

    private void free() {
        context.makeCurrent();
        Driver.check(Driver.cuMemFree_v2(address), "cuMemFree");
    }
}
