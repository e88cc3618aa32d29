package org.oshmem.spml.ucx;

import static java.lang.foreign.ValueLayout.JAVA_LONG_UNALIGNED;

import java.lang.foreign.MemorySegment;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import org.oshmem.spi.AtomicOp;
import org.oshmem.spi.Memory;
import org.oshmem.spi.Region;
import org.oshmem.spi.Segments;
import org.oshmem.spi.Spml;
import org.oshmem.spi.Waiter;

/**
 * One context's operations, sent as active messages ({@link Requests}) that the target's CPU carries out. Messages to
 * one PE arrive in order.
 */
final class CpuOperations implements Spml {
    private final WorkerLease lease;
    private final Waiter waiter;
    private final AtomicInteger unanswered = new AtomicInteger();

    CpuOperations(WorkerLease lease) {
        this.lease = lease;
        this.waiter = lease.waiter;
    }

    /** The address from which UCX can send the data without a copy, or 0 if they must be copied into the message. */
    private static long inPlaceAddress(Memory source, long offset, long bytes) {
        return source instanceof Region && bytes >= Requests.MIN_IN_PLACE_BYTES ? source.address() + offset : 0;
    }

    /** Sends a request whose acknowledgement {@link #quiet} will wait for. The caller holds the worker's lock. */
    private void write(Worker mine, MemorySegment request, long inPlace, int pe) {
        mine.requests.ask(pe, request, inPlace, _ -> unanswered.decrementAndGet());
        unanswered.incrementAndGet();
    }

    private void awaitRoom(int pe) {
        for (long state = Waiter.START; unanswered.get() > WorkerLease.MAX_UNFINISHED; ) {
            state = waiter.idle(state, pe);
        }
    }

    /** Waits until the worker's sends so far are locally complete, so that memory sent in place may be reused. */
    private void awaitSent(int pe) {
        Worker mine = lease.lock();
        long started = mine.requests.started();
        mine.unlock();
        for (long state = Waiter.START; mine.requests.ended() < started; ) {
            state = waiter.idle(state, pe);
        }
    }

    @Override
    public void put(Region dest, long destOffset, Memory source, long sourceOffset, long bytes, int pe) {
        putNbi(dest, destOffset, source, sourceOffset, bytes, pe);
        if (inPlaceAddress(source, sourceOffset, bytes) != 0) {
            awaitSent(pe);
        }
    }

    @Override
    public void putNbi(Region dest, long destOffset, Memory source, long sourceOffset, long bytes, int pe) {
        for (long done = 0; done < bytes; done += BufferPool.MAX_DATA) {
            long piece = Math.min(BufferPool.MAX_DATA, bytes - done);
            long inPlace = inPlaceAddress(source, sourceOffset + done, piece);
            Worker mine = lease.lock();
            try {
                MemorySegment message = mine.requests.prepare(
                        Requests.SCATTER, dest.key(), destOffset + done, piece, piece, 1, inPlace);
                Segments.copy(
                        message,
                        Requests.HEADER_BYTES,
                        source.segment(),
                        sourceOffset + done,
                        inPlace == 0 ? piece : 0);
                write(mine, message, inPlace, pe);
            } finally {
                mine.unlock();
            }
            awaitRoom(pe);
        }
    }

    /** Each block must fit in one message. */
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
        long batch = BufferPool.MAX_DATA / blockBytes;
        for (long done = 0; done < blocks; done += batch) {
            long now = Math.min(batch, blocks - done);
            Worker mine = lease.lock();
            try {
                MemorySegment message = mine.requests.prepare(
                        Requests.SCATTER, dest.key(), destOffset + done * destStride, destStride, blockBytes, now);
                Segments.copyStrided(
                        message,
                        Requests.HEADER_BYTES,
                        blockBytes,
                        source.segment(),
                        sourceOffset + done * sourceStride,
                        sourceStride,
                        blockBytes,
                        now);
                write(mine, message, 0, pe);
            } finally {
                mine.unlock();
            }
            awaitRoom(pe);
        }
    }

    /** {@code dest} must be a region, because whichever thread polls the worker copies the replies into it. */
    @Override
    public void get(Memory dest, long destOffset, Region source, long sourceOffset, long bytes, int pe) {
        MemorySegment local = dest.segment();
        AtomicLong arrived = new AtomicLong();
        for (long asked = 0, state = Waiter.START; arrived.get() < bytes; ) {
            if (asked == bytes || asked - arrived.get() > WorkerLease.MAX_UNFINISHED * BufferPool.MAX_DATA) {
                state = waiter.idle(state, pe);
                continue;
            }
            long piece = Math.min(BufferPool.MAX_DATA, bytes - asked);
            long to = destOffset + asked;
            Worker mine = lease.lock();
            try {
                MemorySegment request =
                        mine.requests.prepare(Requests.GATHER, source.key(), sourceOffset + asked, piece, piece, 1);
                mine.requests.ask(pe, request, 0, data -> {
                    Segments.copy(local, to, data, 0, piece);
                    arrived.addAndGet(piece);
                });
            } finally {
                mine.unlock();
            }
            asked += piece;
        }
    }

    /** Each block must fit in one message. */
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
        long batch = BufferPool.MAX_DATA / blockBytes;
        for (long done = 0; done < blocks; done += batch) {
            long now = Math.min(batch, blocks - done);
            long from = sourceOffset + done * sourceStride;
            byte[] packed = lease.ask(
                    pe,
                    requests -> requests.prepare(Requests.GATHER, source.key(), from, sourceStride, blockBytes, now));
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

    /** The data must fit in one message. */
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
        long inPlace = inPlaceAddress(source, sourceOffset, bytes);
        Worker mine = lease.lock();
        try {
            MemorySegment message =
                    mine.requests.prepare(Requests.POST, dest.key(), destOffset, flagOffset, bytes, 1, inPlace);
            Segments.copy(message, Requests.HEADER_BYTES, source.segment(), sourceOffset, inPlace == 0 ? bytes : 0);
            mine.requests.post(pe, message, inPlace, flag);
        } finally {
            mine.unlock();
        }
        if (inPlace != 0) {
            awaitSent(pe);
        }
    }

    @Override
    public long fetchAtomic(AtomicOp op, Region dest, long offset, int width, long operand, long expected, int pe) {
        byte[] old =
                lease.ask(pe, requests -> requests.prepareAtomic(dest.key(), offset, op, width, operand, expected));
        return MemorySegment.ofArray(old).get(JAVA_LONG_UNALIGNED, 0);
    }

    @Override
    public void postAtomic(AtomicOp op, Region dest, long offset, int width, long operand, int pe) {
        Worker mine = lease.lock();
        try {
            write(mine, mine.requests.prepareAtomic(dest.key(), offset, op, width, operand, 0), 0, pe);
        } finally {
            mine.unlock();
        }
        awaitRoom(pe);
    }

    boolean isQuiet() {
        return unanswered.get() == 0;
    }

    @Override
    public void fence() {
        // Nothing to do: active messages to one PE already arrive in order.
    }

    @Override
    public void quiet() {
        for (long state = Waiter.START; !isQuiet(); ) {
            state = waiter.idle(state, Waiter.ANY_PE);
        }
    }
}
