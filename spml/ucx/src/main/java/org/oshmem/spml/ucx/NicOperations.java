package org.oshmem.spml.ucx;

import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static java.util.Objects.requireNonNull;

import java.lang.foreign.MemorySegment;
import java.util.Arrays;
import java.util.BitSet;
import java.util.concurrent.locks.ReentrantLock;
import org.oshmem.MemorySpace;
import org.oshmem.spi.AtomicOp;
import org.oshmem.spi.Memory;
import org.oshmem.spi.Region;
import org.oshmem.spi.Segments;
import org.oshmem.spi.Spml;
import org.oshmem.spi.Waiter;

/**
 * One context's operations as UCX's own puts, gets and atomics, which a NIC can carry out. GPU memory is served only
 * this way. Regions and GPU memory are transferred in place; other memory is copied through a buffer.
 */
final class NicOperations implements Spml {
    private final WorkerLease lease;
    private final Waiter waiter;

    /** The PEs with operations since their last flush. Guarded by the worker's lock. */
    private final BitSet unflushed = new BitSet();

    /** Whether an operation since the last flush did not complete at once. Guarded by the worker's lock. */
    private boolean hasPendingRequests;

    /**
     * Held during a quiet. A thread that finds nothing to flush must still wait if another thread is flushing its
     * operations.
     */
    private final ReentrantLock quietLock = new ReentrantLock();

    private int[] flushedPes = new int[1];
    private long[] flushes = new long[1];

    /** Whether operations issued before a UCX fence may still be incomplete. */
    private volatile boolean fenced;

    NicOperations(WorkerLease lease) {
        this.lease = lease;
        this.waiter = lease.waiter;
    }

    private static boolean needsNoBuffer(Memory local) {
        return local instanceof Region || local.space() != MemorySpace.HOST;
    }

    /**
     * Returns the worker, locked. If it lacks the remote key for the peer's part of the region, it fetches that first.
     */
    private Worker lockFor(Region region, int pe) {
        Worker mine = lease.lock();
        if (mine.remote(region, pe) != null) {
            return mine;
        }
        mine.unlock();
        byte[] key = lease.ask(pe, requests -> requests.prepare(Requests.KEY, region.key(), 0, 0, 0, 0));
        if (key.length == 0) {
            throw new IllegalStateException("the memory of PE " + pe + " is no longer attached");
        }
        mine.lock();
        try {
            mine.learn(region, pe, key);
        } catch (RuntimeException e) {
            mine.unlock();
            throw e;
        }
        return mine;
    }

    /** Waits for an operation to complete. If the wait throws, the UCX request is not freed until the worker closes. */
    private void await(Worker mine, long result, int pe) {
        long status = result;
        for (long state = Waiter.START; Ucp.isRequest(status); ) {
            state = waiter.idle(state, pe);
            mine.lock();
            try {
                byte now = (byte) Calls.call(mine.ucp.requestStatus, result);
                if (now != UcpH.UCS_INPROGRESS) {
                    mine.release(result);
                    status = now;
                }
            } finally {
                mine.unlock();
            }
        }
        if (status != UcpH.UCS_OK) {
            throw lease.transport.lost(pe, status);
        }
    }

    private void awaitRoom(Worker mine, int pe) {
        for (long state = Waiter.START; mine.requests.unfinished() > WorkerLease.MAX_UNFINISHED; ) {
            state = waiter.idle(state, pe);
        }
    }

    /** Starts a put or a get. The caller holds the worker's lock. */
    private long start(Worker mine, boolean puts, Region region, long offset, long local, long bytes, int pe) {
        Worker.Remote remote = requireNonNull(mine.remote(region, pe));
        if (puts) {
            unflushed.set(pe);
        }
        return Calls.call(
                puts ? mine.ucp.put : mine.ucp.get,
                mine.endpoint(pe),
                local,
                bytes,
                remote.address() + offset,
                remote.rkey(),
                mine.requestParams(0, 0, 0));
    }

    private void transfer(boolean puts, Region region, long offset, long local, long bytes, int pe, boolean waits) {
        Worker mine = lockFor(region, pe);
        long result;
        try {
            result = start(mine, puts, region, offset, local, bytes, pe);
            if (!waits && Ucp.isRequest(result)) {
                mine.release(result);
                unflushed.set(pe);
                hasPendingRequests = true;
                return;
            }
        } finally {
            mine.unlock();
        }
        await(mine, result, pe);
    }

    /**
     * Lets an operation finish without waiting for it, and recycles its buffer afterwards. The caller holds the
     * worker's lock.
     */
    private void finishInBackground(Worker mine, long result, MemorySegment buffer, int pe) {
        mine.requests.keepUntilDone(result, buffer);
        if (Ucp.isRequest(result)) {
            hasPendingRequests = true;
        } else if (result != UcpH.UCS_OK) {
            throw lease.transport.lost(pe, result);
        }
    }

    @Override
    public void put(Region dest, long destOffset, Memory source, long sourceOffset, long bytes, int pe) {
        if (needsNoBuffer(source)) {
            transfer(true, dest, destOffset, source.address() + sourceOffset, bytes, pe, true);
            return;
        }
        for (long done = 0; done < bytes; done += BufferPool.MAX_DATA) {
            long piece = Math.min(BufferPool.MAX_DATA, bytes - done);
            Worker mine = lockFor(dest, pe);
            try {
                MemorySegment buffer = mine.buffers.take(piece);
                Segments.copy(buffer, 0, source.segment(), sourceOffset + done, piece);
                finishInBackground(
                        mine, start(mine, true, dest, destOffset + done, buffer.address(), piece, pe), buffer, pe);
            } finally {
                mine.unlock();
            }
            awaitRoom(mine, pe);
        }
    }

    @Override
    public void get(Memory dest, long destOffset, Region source, long sourceOffset, long bytes, int pe) {
        if (needsNoBuffer(dest)) {
            transfer(false, source, sourceOffset, dest.address() + destOffset, bytes, pe, true);
            return;
        }
        for (long done = 0; done < bytes; done += BufferPool.MAX_DATA) {
            long piece = Math.min(BufferPool.MAX_DATA, bytes - done);
            Worker mine = lockFor(source, pe);
            MemorySegment buffer;
            long result;
            try {
                buffer = mine.buffers.take(piece);
                result = start(mine, false, source, sourceOffset + done, buffer.address(), piece, pe);
            } finally {
                mine.unlock();
            }
            await(mine, result, pe);
            mine.lock();
            try {
                mine.buffers.giveBack(buffer);
                Segments.copy(dest.segment(), destOffset + done, buffer, 0, piece);
            } finally {
                mine.unlock();
            }
        }
    }

    @Override
    public void putNbi(Region dest, long destOffset, Memory source, long sourceOffset, long bytes, int pe) {
        if (needsNoBuffer(source)) {
            transfer(true, dest, destOffset, source.address() + sourceOffset, bytes, pe, false);
        } else {
            put(dest, destOffset, source, sourceOffset, bytes, pe);
        }
    }

    @Override
    public void getNbi(Memory dest, long destOffset, Region source, long sourceOffset, long bytes, int pe) {
        if (needsNoBuffer(dest)) {
            transfer(false, source, sourceOffset, dest.address() + destOffset, bytes, pe, false);
        } else {
            get(dest, destOffset, source, sourceOffset, bytes, pe);
        }
    }

    @Override
    public long fetchAtomic(AtomicOp op, Region dest, long offset, int width, long operand, long expected, int pe) {
        Worker mine = lockFor(dest, pe);
        MemorySegment buffer;
        long result;
        try {
            buffer = mine.buffers.take(2L * Long.BYTES);
            Worker.Remote remote = requireNonNull(mine.remote(dest, pe));
            result = NativeAtomics.start(mine, pe, remote, offset, buffer, op, width, operand, expected, true);
        } finally {
            mine.unlock();
        }
        await(mine, result, pe);
        mine.lock();
        try {
            mine.buffers.giveBack(buffer);
            return width == Long.BYTES
                    ? buffer.get(JAVA_LONG, NativeAtomics.OLD_VALUE)
                    : buffer.get(JAVA_INT, NativeAtomics.OLD_VALUE);
        } finally {
            mine.unlock();
        }
    }

    @Override
    public void postAtomic(AtomicOp op, Region dest, long offset, int width, long operand, int pe) {
        Worker mine = lockFor(dest, pe);
        try {
            MemorySegment buffer = mine.buffers.take(2L * Long.BYTES);
            Worker.Remote remote = requireNonNull(mine.remote(dest, pe));
            unflushed.set(pe);
            finishInBackground(
                    mine,
                    NativeAtomics.start(mine, pe, remote, offset, buffer, op, width, operand, 0, false),
                    buffer,
                    pe);
        } finally {
            mine.unlock();
        }
        awaitRoom(mine, pe);
    }

    /**
     * Falls back to a quiet while requests are pending, because UCX's fence does not order operations that it had to
     * queue.
     */
    @Override
    public void fence() {
        if (lease.isUnused()) {
            return;
        }
        Worker mine = lease.lock();
        try {
            if (!hasPendingRequests && !quietLock.isLocked()) {
                if (!unflushed.isEmpty()) {
                    mine.ucp.check(Calls.call(mine.ucp.workerFence, mine.handle), "ucp_worker_fence");
                    fenced = true;
                }
                return;
            }
        } finally {
            mine.unlock();
        }
        quiet();
    }

    /** Call before a write by active message, which UCX's fence does not order after earlier puts. */
    void quietIfFenced() {
        if (fenced) {
            quiet();
        }
    }

    @Override
    public void quiet() {
        if (lease.isUnused()) {
            return;
        }
        for (long state = Waiter.START; !quietLock.tryLock(); ) {
            state = waiter.idle(state, Waiter.ANY_PE);
        }
        try {
            flush();
        } finally {
            quietLock.unlock();
        }
    }

    private void flush() {
        int count = 0;
        Worker mine = lease.lock();
        try {
            for (int pe = unflushed.nextSetBit(0); pe >= 0; pe = unflushed.nextSetBit(pe + 1), count++) {
                if (count == flushes.length) {
                    flushes = Arrays.copyOf(flushes, 2 * count);
                    flushedPes = Arrays.copyOf(flushedPes, 2 * count);
                }
                flushedPes[count] = pe;
                flushes[count] = Calls.call(mine.ucp.epFlush, mine.endpoint(pe), mine.requestParams(0, 0, 0));
            }
            unflushed.clear();
            hasPendingRequests = false;
            fenced = false;
        } finally {
            mine.unlock();
        }
        for (int i = 0; i < count; i++) {
            await(mine, flushes[i], flushedPes[i]);
        }
    }

    @Override
    public int progress() {
        return lease.progress();
    }

    @Override
    public void close() {
        lease.close();
    }
}
