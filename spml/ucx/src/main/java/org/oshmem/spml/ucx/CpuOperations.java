package org.oshmem.spml.ucx;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;

import java.lang.foreign.MemorySegment;
import org.jspecify.annotations.Nullable;
import org.oshmem.spi.Memory;
import org.oshmem.spi.Region;
import org.oshmem.spi.Segments;
import org.oshmem.spml.ucx.Operation.Kind;

/**
 * One context's operations, sent as active messages ({@link Requests}) that the target's CPU carries out. Messages to
 * one PE arrive in order.
 */
final class CpuOperations {
    /** The blocks of a strided transfer, each of which must fit in one message. Strides are in bytes. */
    record Blocks(long remoteStride, long localStride, long blockBytes, long count) {
        long perMessage() {
            return BufferPool.MAX_DATA / blockBytes;
        }

        long messages() {
            return Math.ceilDiv(count, perMessage());
        }
    }

    private final OperationQueue queue;

    CpuOperations(OperationQueue queue) {
        this.queue = queue;
    }

    /** The region from which UCX can send the data without a copy, or null if they must be copied into the message. */
    private static @Nullable Region inPlace(Memory source, long bytes) {
        return source instanceof Region region && bytes >= Requests.MIN_IN_PLACE_BYTES ? region : null;
    }

    void put(Region dest, long destOffset, Memory source, long sourceOffset, long bytes, int pe, boolean isBlocking) {
        LocalSide side = LocalSide.of(source, isBlocking);
        queue.submit(
                new Operation(
                        Kind.CPU_WRITE,
                        pe,
                        null,
                        inPlace(source, bytes),
                        BufferPool.piecesOf(bytes),
                        BufferPool.isLarge(bytes)) {
                    @Override
                    void start(Worker worker, long piece) {
                        long done = piece * BufferPool.MAX_DATA;
                        long now = Math.min(BufferPool.MAX_DATA, bytes - done);
                        long from = inPlace == null ? 0 : inPlace.address() + sourceOffset + done;
                        MemorySegment message = worker.requests.prepare(
                                Requests.SCATTER, dest.key(), destOffset + done, now, now, 1, from);
                        if (from == 0) {
                            Segments.copy(message, Requests.HEADER_BYTES, side.segment(), sourceOffset + done, now);
                            worker.requests.ask(pe, message, _ -> queue.finishPiece(this));
                            releasePiece();
                        } else {
                            worker.requests.ask(pe, message, from, this::releasePiece, _ -> queue.finishPiece(this));
                        }
                    }
                },
                side.waits());
    }

    void putStrided(Region dest, long destOffset, Memory source, long sourceOffset, Blocks blocks, int pe) {
        MemorySegment local = LocalSide.of(source, true).segment();
        long size = blocks.blockBytes();
        queue.submit(
                new Operation(
                        Kind.CPU_WRITE, pe, null, null, blocks.messages(), BufferPool.isLarge(size * blocks.count())) {
                    @Override
                    void start(Worker worker, long piece) {
                        long done = piece * blocks.perMessage();
                        long now = Math.min(blocks.perMessage(), blocks.count() - done);
                        long to = destOffset + done * blocks.remoteStride();
                        long from = sourceOffset + done * blocks.localStride();
                        MemorySegment message = worker.requests.prepare(
                                Requests.SCATTER, dest.key(), to, blocks.remoteStride(), size, now);
                        Segments.copyStrided(
                                message, Requests.HEADER_BYTES, size, local, from, blocks.localStride(), size, now);
                        worker.requests.ask(pe, message, _ -> queue.finishPiece(this));
                        releasePiece();
                    }
                },
                true);
    }

    void get(Memory dest, long destOffset, Region source, long sourceOffset, long bytes, int pe, boolean isBlocking) {
        LocalSide side = LocalSide.of(dest, isBlocking);
        queue.submit(
                new Operation(
                        Kind.CPU_READ,
                        pe,
                        null,
                        dest instanceof Region region ? region : null,
                        BufferPool.piecesOf(bytes),
                        BufferPool.isLarge(bytes)) {
                    @Override
                    void start(Worker worker, long piece) {
                        long done = piece * BufferPool.MAX_DATA;
                        long now = Math.min(BufferPool.MAX_DATA, bytes - done);
                        MemorySegment request = worker.requests.prepare(
                                Requests.GATHER, source.key(), sourceOffset + done, now, now, 1);
                        worker.requests.ask(pe, request, data -> {
                            deliver(() -> Segments.copy(side.segment(), destOffset + done, data, 0, now));
                            queue.finishPiece(this);
                        });
                    }
                },
                side.waits());
    }

    void getStrided(Memory dest, long destOffset, Region source, long sourceOffset, Blocks blocks, int pe) {
        MemorySegment local = LocalSide.of(dest, true).segment();
        long size = blocks.blockBytes();
        queue.submit(
                new Operation(
                        Kind.CPU_READ, pe, null, null, blocks.messages(), BufferPool.isLarge(size * blocks.count())) {
                    @Override
                    void start(Worker worker, long piece) {
                        long done = piece * blocks.perMessage();
                        long now = Math.min(blocks.perMessage(), blocks.count() - done);
                        long to = destOffset + done * blocks.localStride();
                        long from = sourceOffset + done * blocks.remoteStride();
                        MemorySegment request = worker.requests.prepare(
                                Requests.GATHER, source.key(), from, blocks.remoteStride(), size, now);
                        worker.requests.ask(pe, request, data -> {
                            deliver(() ->
                                    Segments.copyStrided(local, to, blocks.localStride(), data, 0, size, size, now));
                            queue.finishPiece(this);
                        });
                    }
                },
                true);
    }

    /** Nothing answers a post, so it counts as finished once it has been sent. */
    private final class Post extends Operation {
        private final long region;
        private final long offset;
        private final long flagOffset;
        private final long flag;
        private MemorySegment data;

        Post(
                Region dest,
                long offset,
                MemorySegment data,
                @Nullable Region inPlace,
                long flagOffset,
                long flag,
                int pe) {
            super(Kind.CPU_WRITE, pe, null, inPlace, 1, false);
            this.region = dest.key();
            this.offset = offset;
            this.data = data;
            this.flagOffset = flagOffset;
            this.flag = flag;
        }

        void copyData() {
            data = MemorySegment.ofArray(data.toArray(JAVA_BYTE));
        }

        @Override
        void start(Worker worker, long piece) {
            long from = inPlace == null ? 0 : data.address();
            MemorySegment message =
                    worker.requests.prepare(Requests.POST, region, offset, flagOffset, data.byteSize(), 1, from);
            if (from == 0) {
                Segments.copy(message, Requests.HEADER_BYTES, data, 0, data.byteSize());
                worker.requests.post(pe, message, 0, flag, null);
                queue.finishPiece(this);
            } else {
                worker.requests.post(pe, message, from, flag, () -> queue.finishPiece(this));
            }
        }
    }

    /**
     * The data must fit in one message. A small post never waits, because the stall detector and the failure relay post
     * to PEs that may have stopped.
     */
    void post(
            Region dest,
            long destOffset,
            Memory source,
            long sourceOffset,
            long bytes,
            long flagOffset,
            long flag,
            int pe) {
        MemorySegment data = bytes == 0
                ? MemorySegment.NULL
                : LocalSide.of(source, true).segment().asSlice(sourceOffset, bytes);
        Post post = new Post(dest, destOffset, data, inPlace(source, bytes), flagOffset, flag, pe);
        if (post.inPlace == null) {
            queue.submitAtOnce(post, post::copyData);
        } else {
            queue.submit(post, true);
        }
    }

    /** An {@link Atomic.Route}. */
    void atomic(Atomic atomic, @Nullable MemorySegment result, boolean waits) {
        queue.submit(
                new Operation(Kind.CPU_WRITE, atomic.pe(), null, null, 1, false) {
                    @Override
                    void start(Worker worker, long piece) {
                        worker.requests.ask(pe, worker.requests.prepare(atomic), old -> {
                            if (result != null) {
                                deliver(() -> Segments.copy(result, 0, old, 0, atomic.width()));
                            }
                            queue.finishPiece(this);
                        });
                        if (result == null) {
                            releasePiece();
                        }
                    }
                },
                waits);
    }
}
