package org.oshmem.runtime;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import org.jspecify.annotations.Nullable;
import org.oshmem.MemorySpace;
import org.oshmem.spi.AtomicOp;
import org.oshmem.spi.Memory;
import org.oshmem.spi.Region;
import org.oshmem.spi.Segments;
import org.oshmem.spi.Spml;

/** The {@link Spml} of a team: it takes members' numbers and hands each operation to the transport for that peer. */
final class Router implements Spml {
    /** Bounds the host buffer between a GPU and a peer's host memory. */
    private static final long STAGE_BYTES = 4 << 20;

    private final Channels channels;
    private final Members members;

    Router(Channels channels, Members members) {
        this.channels = channels;
        this.members = members;
    }

    /** Whether the local side is on the GPU but the remote side is not, which no single transport handles. */
    private static boolean needsStaging(Region remote, Memory local) {
        return remote.space() == MemorySpace.HOST && local.space() != MemorySpace.HOST;
    }

    @Override
    public void put(Region dest, long destOffset, Memory source, long sourceOffset, long bytes, int pe) {
        if (needsStaging(dest, source)) {
            stage(dest, destOffset, 1, pe, source, sourceOffset, 1, members.myPe(), 1, bytes);
        } else if (bytes != 0) {
            int target = members.worldPe(pe);
            channels.route(dest, target).put(dest, destOffset, source, sourceOffset, bytes, target);
        }
    }

    @Override
    public void get(Memory dest, long destOffset, Region source, long sourceOffset, long bytes, int pe) {
        if (needsStaging(source, dest)) {
            stage(dest, destOffset, 1, members.myPe(), source, sourceOffset, 1, pe, 1, bytes);
        } else if (bytes != 0) {
            int target = members.worldPe(pe);
            channels.route(source, target).get(dest, destOffset, source, sourceOffset, bytes, target);
        }
    }

    @Override
    public void putNbi(Region dest, long destOffset, Memory source, long sourceOffset, long bytes, int pe) {
        if (needsStaging(dest, source) || bytes == 0) {
            put(dest, destOffset, source, sourceOffset, bytes, pe);
        } else {
            int target = members.worldPe(pe);
            channels.route(dest, target).putNbi(dest, destOffset, source, sourceOffset, bytes, target);
        }
    }

    @Override
    public void getNbi(Memory dest, long destOffset, Region source, long sourceOffset, long bytes, int pe) {
        if (needsStaging(source, dest) || bytes == 0) {
            get(dest, destOffset, source, sourceOffset, bytes, pe);
        } else {
            int target = members.worldPe(pe);
            channels.route(source, target).getNbi(dest, destOffset, source, sourceOffset, bytes, target);
        }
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
        if (blocks <= 1 || blockBytes == 0 || (destStride == blockBytes && sourceStride == blockBytes)) {
            put(dest, destOffset, source, sourceOffset, blockBytes * blocks, pe);
        } else if (needsStaging(dest, source)) {
            stage(
                    dest,
                    destOffset,
                    destStride,
                    pe,
                    source,
                    sourceOffset,
                    sourceStride,
                    members.myPe(),
                    blockBytes,
                    blocks);
        } else {
            int target = members.worldPe(pe);
            channels.route(dest, target)
                    .putStrided(
                            dest,
                            destOffset,
                            destStride,
                            source,
                            sourceOffset,
                            sourceStride,
                            blockBytes,
                            blocks,
                            target);
        }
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
        if (blocks <= 1 || blockBytes == 0 || (destStride == blockBytes && sourceStride == blockBytes)) {
            get(dest, destOffset, source, sourceOffset, blockBytes * blocks, pe);
        } else if (needsStaging(source, dest)) {
            stage(
                    dest,
                    destOffset,
                    destStride,
                    members.myPe(),
                    source,
                    sourceOffset,
                    sourceStride,
                    pe,
                    blockBytes,
                    blocks);
        } else {
            int target = members.worldPe(pe);
            channels.route(source, target)
                    .getStrided(
                            dest,
                            destOffset,
                            destStride,
                            source,
                            sourceOffset,
                            sourceStride,
                            blockBytes,
                            blocks,
                            target);
        }
    }

    /** Moves blocks between regions or wrapped memory by way of a host buffer: a get, then a put. */
    private void stage(
            Memory dest,
            long destOffset,
            long destStride,
            int destPe,
            Memory source,
            long sourceOffset,
            long sourceStride,
            int sourcePe,
            long blockBytes,
            long blocks) {
        if (blockBytes > STAGE_BYTES) {
            for (long i = 0; i < blocks; i++) {
                stage(
                        dest,
                        destOffset + i * destStride,
                        1,
                        destPe,
                        source,
                        sourceOffset + i * sourceStride,
                        1,
                        sourcePe,
                        1,
                        blockBytes);
            }
            return;
        }
        long batch = Math.min(blocks, STAGE_BYTES / blockBytes);
        try (Arena arena = Arena.ofConfined()) {
            Memory buffer = Memory.of(arena.allocate(batch * blockBytes));
            for (long done = 0; done < blocks; done += batch) {
                long now = Math.min(batch, blocks - done);
                long from = sourceOffset + done * sourceStride;
                long to = destOffset + done * destStride;
                if (source instanceof WrappedMemory wrapped) {
                    wrapped.gpu().copyStrided(buffer, 0, blockBytes, source, from, sourceStride, blockBytes, now);
                } else {
                    getStrided(buffer, 0, blockBytes, (Region) source, from, sourceStride, blockBytes, now, sourcePe);
                }
                if (dest instanceof WrappedMemory wrapped) {
                    wrapped.gpu().copyStrided(dest, to, destStride, buffer, 0, blockBytes, blockBytes, now);
                } else {
                    putStrided((Region) dest, to, destStride, buffer, 0, blockBytes, blockBytes, now, destPe);
                }
            }
            quiet(); // the caller may be a get, which is complete on return
        }
    }

    @Override
    public void putSignal(
            Region dest,
            long destOffset,
            Memory source,
            long sourceOffset,
            long bytes,
            AtomicOp op,
            Region signal,
            long signalOffset,
            long value,
            int pe) {
        int target = members.worldPe(pe);
        Spml atomics = channels.atomicRoute(signal);
        if (bytes != 0 && channels.route(dest, target) == atomics && !needsStaging(dest, source)) {
            atomics.putSignal(dest, destOffset, source, sourceOffset, bytes, op, signal, signalOffset, value, target);
        } else {
            Spml.super.putSignal(dest, destOffset, source, sourceOffset, bytes, op, signal, signalOffset, value, pe);
        }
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
        int target = members.worldPe(pe);
        MemorySegment peer = mapped(dest, pe);
        if (peer != null && source.space() == MemorySpace.HOST) {
            Segments.copy(peer, destOffset, source.segment(), sourceOffset, bytes);
            Segments.setRelease(peer, flagOffset, flag); // publishes the data; pairs with the receiver's wait
        } else if (needsStaging(dest, source)) {
            Spml.super.post(dest, destOffset, source, sourceOffset, bytes, flagOffset, flag, pe);
        } else {
            channels.route(dest, target).post(dest, destOffset, source, sourceOffset, bytes, flagOffset, flag, target);
        }
    }

    @Override
    public void peek(Memory dest, long destOffset, Region source, long sourceOffset, long bytes, int pe) {
        int target = members.worldPe(pe);
        channels.route(source, target).peek(dest, destOffset, source, sourceOffset, bytes, target);
    }

    @Override
    public long fetchAtomic(AtomicOp op, Region dest, long offset, int width, long operand, long expected, int pe) {
        return channels.atomicRoute(dest).fetchAtomic(op, dest, offset, width, operand, expected, members.worldPe(pe));
    }

    @Override
    public void postAtomic(AtomicOp op, Region dest, long offset, int width, long operand, int pe) {
        channels.atomicRoute(dest).postAtomic(op, dest, offset, width, operand, members.worldPe(pe));
    }

    @Override
    public void fence() {
        channels.fence();
    }

    @Override
    public void quiet() {
        channels.quiet();
    }

    @Override
    public int progress() {
        return channels.progress();
    }

    @Override
    public @Nullable MemorySegment mapped(Region region, int pe) {
        return ((SymmetricRegion) region).peers[members.worldPe(pe)];
    }

    @Override
    public long mappedAddress(Region region, int pe) {
        int target = members.worldPe(pe);
        return channels.route(region, target).mappedAddress(region, target);
    }
}
