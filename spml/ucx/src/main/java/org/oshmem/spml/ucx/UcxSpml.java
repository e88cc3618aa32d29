package org.oshmem.spml.ucx;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static java.lang.foreign.ValueLayout.JAVA_LONG_UNALIGNED;
import static java.util.Objects.requireNonNull;

import java.lang.foreign.MemorySegment;
import java.util.Arrays;
import java.util.BitSet;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReference;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.oshmem.spi.AtomicOp;
import org.oshmem.spi.Job;
import org.oshmem.spi.Memory;
import org.oshmem.spi.Region;
import org.oshmem.spi.Segments;
import org.oshmem.spi.Spml;
import org.oshmem.spi.Waiter;

/**
 * One context's operations, on a worker that it takes when it first needs one. Regions are sent from where they lie;
 * other memory goes through buffers. No wait holds the worker's lock.
 */
final class UcxSpml implements Spml {
    /** Bounds the buffers that a fast sender can fill. */
    private static final int MAX_UNFINISHED = 32;

    /** Without a NIC, UCX answers a larger get in small pieces. */
    private static final long MAX_NATIVE_GET_BYTES = 8192;

    private final UcxTransport transport;
    private final Waiter waiter;
    private final int myPe;

    /** The PEs with operations since their last flush. Guarded by the worker's lock, as is the next. */
    private final BitSet unflushed = new BitSet();

    private boolean hasLooseRequests;
    private final AtomicInteger unanswered = new AtomicInteger();

    /** A thread that finds nothing to flush must still wait for another's flush of its operations. */
    private final ReentrantLock quieting = new ReentrantLock();

    private int[] flushedPes = new int[1];
    private long[] flushes = new long[1];

    /** Whether a fence has operations before it that may not be complete. */
    private volatile boolean fenced;

    private volatile @Nullable Worker worker;

    UcxSpml(UcxTransport transport, Job job) {
        this.transport = transport;
        this.waiter = job.waiter();
        this.myPe = job.myPe();
    }

    private Worker lock() {
        Worker mine = worker;
        if (mine == null) {
            mine = takeWorker();
        }
        mine.lock();
        return mine;
    }

    private synchronized Worker takeWorker() {
        Worker mine = worker;
        if (mine == null) {
            mine = transport.takeWorker();
            worker = mine;
        }
        return mine;
    }

    /** Locks the worker, once it has the key of the peer's part. */
    private Worker lockFor(Region region, int pe) {
        Worker mine = lock();
        if (mine.remote(region, pe) != null) {
            return mine;
        }
        mine.unlock();
        byte[] key = ask(Requests.KEY, region, 0, 0, 0, 0, pe);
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

    private byte[] ask(int kind, Region region, long offset, long stride, long blockBytes, long blocks, int pe) {
        return ask(pe, requests -> requests.prepare(kind, region.key(), offset, stride, blockBytes, blocks));
    }

    /** Sends a request that only {@link #quiet} waits for. */
    private void write(int pe, Function<Requests, MemorySegment> request) {
        quietIfFenced();
        Worker mine = lock();
        try {
            mine.requests.ask(pe, request.apply(mine.requests), _ -> unanswered.decrementAndGet());
            unanswered.incrementAndGet();
        } finally {
            mine.unlock();
        }
        for (long state = Waiter.START; unanswered.get() > MAX_UNFINISHED; ) {
            state = waiter.idle(state, pe);
        }
    }

    private byte[] ask(int pe, Function<Requests, MemorySegment> request) {
        AtomicReference<byte @Nullable []> answer = new AtomicReference<>();
        Worker mine = lock();
        try {
            mine.requests.ask(pe, request.apply(mine.requests), data -> answer.set(data.toArray(JAVA_BYTE)));
        } finally {
            mine.unlock();
        }
        for (long state = Waiter.START; answer.get() == null; ) {
            state = waiter.idle(state, pe);
        }
        return requireNonNull(answer.get());
    }

    /** Waits for an operation's result. If the wait throws, the request stays with the worker until that closes. */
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
            throw transport.lost(pe, status);
        }
    }

    private void awaitRoom(Worker mine, int pe) {
        for (long state = Waiter.START; mine.requests.unfinished() > MAX_UNFINISHED; ) {
            state = waiter.idle(state, pe);
        }
    }

    /** Under the lock. */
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

    private void transfer(
            boolean puts,
            Region region,
            long offset,
            Region local,
            long localOffset,
            long bytes,
            int pe,
            boolean waits) {
        Worker mine = lockFor(region, pe);
        long result;
        try {
            result = start(mine, puts, region, offset, local.address() + localOffset, bytes, pe);
            if (!waits && Ucp.isRequest(result)) {
                mine.release(result);
                unflushed.set(pe);
                hasLooseRequests = true;
                return;
            }
        } finally {
            mine.unlock();
        }
        await(mine, result, pe);
    }

    private void putStaged(Region dest, long destOffset, MemorySegment source, long sourceOffset, long bytes, int pe) {
        for (long done = 0; done < bytes; done += Buffers.MAX_DATA) {
            long piece = Math.min(Buffers.MAX_DATA, bytes - done);
            Worker mine = lockFor(dest, pe);
            try {
                MemorySegment buffer = mine.buffers.take(piece);
                Segments.copy(buffer, 0, source, sourceOffset + done, piece);
                detach(mine, start(mine, true, dest, destOffset + done, buffer.address(), piece, pe), buffer, pe);
            } finally {
                mine.unlock();
            }
            awaitRoom(mine, pe);
        }
    }

    /** Under the lock: lets an operation on a buffer go on by itself. */
    private void detach(Worker mine, long result, MemorySegment buffer, int pe) {
        mine.requests.keepUntilDone(result, buffer);
        if (Ucp.isRequest(result)) {
            hasLooseRequests = true;
        } else if (result != UcpH.UCS_OK) {
            throw transport.lost(pe, result);
        }
    }

    private void getStaged(MemorySegment dest, long destOffset, Region source, long sourceOffset, long bytes, int pe) {
        for (long done = 0; done < bytes; done += Buffers.MAX_DATA) {
            long piece = Math.min(Buffers.MAX_DATA, bytes - done);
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
                Segments.copy(dest, destOffset + done, buffer, 0, piece);
            } finally {
                mine.unlock();
            }
        }
    }

    @Override
    public void put(Region dest, long destOffset, Memory source, long sourceOffset, long bytes, int pe) {
        if (!transport.hasNativePuts()) {
            for (long done = 0; done < bytes; done += Buffers.MAX_DATA) {
                long piece = Math.min(Buffers.MAX_DATA, bytes - done);
                scatter(dest, destOffset + done, piece, source, sourceOffset + done, piece, piece, 1, pe);
            }
        } else if (source instanceof Region local) {
            transfer(true, dest, destOffset, local, sourceOffset, bytes, pe, true);
        } else {
            putStaged(dest, destOffset, source.segment(), sourceOffset, bytes, pe);
        }
    }

    @Override
    public void get(Memory dest, long destOffset, Region source, long sourceOffset, long bytes, int pe) {
        if (dest instanceof Region local && !transport.hasNativePuts() && bytes > MAX_NATIVE_GET_BYTES) {
            gather(local.segment(), destOffset, source, sourceOffset, bytes, pe);
        } else if (dest instanceof Region local) {
            transfer(false, source, sourceOffset, local, destOffset, bytes, pe, true);
        } else {
            getStaged(dest.segment(), destOffset, source, sourceOffset, bytes, pe);
        }
    }

    /** Any thread may take the answers, so dest must be a region's. */
    private void gather(MemorySegment dest, long destOffset, Region source, long sourceOffset, long bytes, int pe) {
        AtomicLong arrived = new AtomicLong();
        for (long asked = 0, state = Waiter.START; arrived.get() < bytes; ) {
            if (asked == bytes || asked - arrived.get() > MAX_UNFINISHED * Buffers.MAX_DATA) {
                state = waiter.idle(state, pe);
                continue;
            }
            long piece = Math.min(Buffers.MAX_DATA, bytes - asked);
            long to = destOffset + asked;
            Worker mine = lock();
            try {
                MemorySegment request =
                        mine.requests.prepare(Requests.GATHER, source.key(), sourceOffset + asked, piece, piece, 1);
                mine.requests.ask(pe, request, data -> {
                    Segments.copy(dest, to, data, 0, piece);
                    arrived.addAndGet(piece);
                });
            } finally {
                mine.unlock();
            }
            asked += piece;
        }
    }

    @Override
    public void putNbi(Region dest, long destOffset, Memory source, long sourceOffset, long bytes, int pe) {
        if (source instanceof Region local && transport.hasNativePuts()) {
            transfer(true, dest, destOffset, local, sourceOffset, bytes, pe, false);
        } else {
            put(dest, destOffset, source, sourceOffset, bytes, pe);
        }
    }

    @Override
    public void getNbi(Memory dest, long destOffset, Region source, long sourceOffset, long bytes, int pe) {
        if (dest instanceof Region local) {
            transfer(false, source, sourceOffset, local, destOffset, bytes, pe, false);
        } else {
            get(dest, destOffset, source, sourceOffset, bytes, pe);
        }
    }

    /** Blocks this large are worth an operation each. */
    private static boolean goSingly(long blockBytes) {
        return blockBytes > Buffers.MAX_DATA / 8;
    }

    @Override
    public void putStrided(
            Region dest,
            long destOffset,
            long destStride,
            Memory source,
            long sourceOffset,
            long sourceStride,
            long blockBytes,
            long blocks,
            int pe) {
        if (goSingly(blockBytes)) {
            Spml.super.putStrided(
                    dest, destOffset, destStride, source, sourceOffset, sourceStride, blockBytes, blocks, pe);
            return;
        }
        long batch = Buffers.MAX_DATA / blockBytes;
        for (long done = 0; done < blocks; done += batch) {
            long now = Math.min(batch, blocks - done);
            scatter(
                    dest,
                    destOffset + done * destStride,
                    destStride,
                    source,
                    sourceOffset + done * sourceStride,
                    sourceStride,
                    blockBytes,
                    now,
                    pe);
        }
    }

    private void scatter(
            Region dest,
            long to,
            long destStride,
            Memory source,
            long from,
            long sourceStride,
            long blockBytes,
            long blocks,
            int pe) {
        write(pe, requests -> {
            MemorySegment message = requests.prepare(Requests.SCATTER, dest.key(), to, destStride, blockBytes, blocks);
            Segments.copyStrided(
                    message,
                    Requests.HEADER_BYTES,
                    blockBytes,
                    source.segment(),
                    from,
                    sourceStride,
                    blockBytes,
                    blocks);
            return message;
        });
    }

    @Override
    public void getStrided(
            Memory dest,
            long destOffset,
            long destStride,
            Region source,
            long sourceOffset,
            long sourceStride,
            long blockBytes,
            long blocks,
            int pe) {
        if (goSingly(blockBytes)) {
            Spml.super.getStrided(
                    dest, destOffset, destStride, source, sourceOffset, sourceStride, blockBytes, blocks, pe);
            return;
        }
        long batch = Buffers.MAX_DATA / blockBytes;
        for (long done = 0; done < blocks; done += batch) {
            long now = Math.min(batch, blocks - done);
            byte[] packed =
                    ask(Requests.GATHER, source, sourceOffset + done * sourceStride, sourceStride, blockBytes, now, pe);
            Segments.copyStrided(
                    dest.segment(),
                    destOffset + done * destStride,
                    destStride,
                    MemorySegment.ofArray(packed),
                    0,
                    blockBytes,
                    blockBytes,
                    now);
        }
    }

    @Override
    public void peek(Memory dest, long destOffset, Region source, long sourceOffset, long bytes, int pe) {
        byte[] data = ask(Requests.GATHER, source, sourceOffset, bytes, bytes, 1, pe);
        MemorySegment.copy(data, 0, dest.segment(), JAVA_BYTE, destOffset, data.length);
    }

    @Override
    public void post(
            Region dest,
            long destOffset,
            Memory source,
            long sourceOffset,
            long bytes,
            long flagOffset,
            long flag,
            int pe) {
        if (bytes > Buffers.MAX_DATA) {
            put(dest, destOffset, source, sourceOffset, bytes, pe);
            quiet();
            post(dest, destOffset, source, sourceOffset, 0, flagOffset, flag, pe);
            return;
        }
        Worker mine = lock();
        try {
            MemorySegment message = mine.requests.prepare(Requests.POST, dest.key(), destOffset, flagOffset, bytes, 1);
            Segments.copy(message, Requests.HEADER_BYTES, source.segment(), sourceOffset, bytes);
            mine.requests.post(pe, message, flag);
        } finally {
            mine.unlock();
        }
    }

    @Override
    public long fetchAtomic(AtomicOp op, Region dest, long offset, int width, long operand, long expected, int pe) {
        if (!transport.hasNativeAtomics()) {
            quietIfFenced();
            byte[] old = ask(pe, requests -> requests.prepareAtomic(dest.key(), offset, op, width, operand, expected));
            return MemorySegment.ofArray(old).get(JAVA_LONG_UNALIGNED, 0);
        }
        Worker mine = lockFor(dest, pe);
        MemorySegment buffer;
        long result;
        try {
            buffer = mine.buffers.take(2L * Long.BYTES);
            result = NativeAtomics.start(
                    mine,
                    pe,
                    requireNonNull(mine.remote(dest, pe)),
                    offset,
                    buffer,
                    op,
                    width,
                    operand,
                    expected,
                    true);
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
        if (!transport.hasNativeAtomics()) {
            write(pe, requests -> requests.prepareAtomic(dest.key(), offset, op, width, operand, 0));
            return;
        }
        Worker mine = lockFor(dest, pe);
        try {
            MemorySegment buffer = mine.buffers.take(2L * Long.BYTES);
            unflushed.set(pe);
            detach(
                    mine,
                    NativeAtomics.start(
                            mine,
                            pe,
                            requireNonNull(mine.remote(dest, pe)),
                            offset,
                            buffer,
                            op,
                            width,
                            operand,
                            0,
                            false),
                    buffer,
                    pe);
        } finally {
            mine.unlock();
        }
        awaitRoom(mine, pe);
    }

    /** Our own messages arrive in order. UCX's fence orders neither those nor operations that it has had to queue. */
    @Override
    public void fence() {
        if (worker == null || !transport.hasNativePuts()) {
            return;
        }
        Worker mine = lock();
        try {
            if (!hasLooseRequests && unanswered.get() == 0 && !quieting.isLocked()) {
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

    private void quietIfFenced() {
        if (fenced) {
            quiet();
        }
    }

    @Override
    public void quiet() {
        if (worker == null) {
            return;
        }
        for (long state = Waiter.START; !quieting.tryLock(); ) {
            state = waiter.idle(state, Waiter.ANY_PE);
        }
        try {
            flush();
            for (long state = Waiter.START; unanswered.get() != 0; ) {
                state = waiter.idle(state, Waiter.ANY_PE);
            }
        } finally {
            quieting.unlock();
        }
    }

    private void flush() {
        int count = 0;
        Worker mine = lock();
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
            hasLooseRequests = false;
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
        return transport.progress(worker);
    }

    @Override
    public @Nullable MemorySegment mapped(Region region, int pe) {
        return pe == myPe ? region.segment() : null;
    }

    @Override
    public synchronized void close() {
        Worker mine = worker;
        if (mine != null) {
            worker = null;
            transport.returnWorker(mine);
        }
    }
}
