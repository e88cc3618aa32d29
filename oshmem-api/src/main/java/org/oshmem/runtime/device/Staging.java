package org.oshmem.runtime.device;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import org.jspecify.annotations.Nullable;
import org.oshmem.MemorySpace;
import org.oshmem.runtime.transport.SymmetricRegion;
import org.oshmem.spi.AtomicOp;
import org.oshmem.spi.Memory;
import org.oshmem.spi.Region;
import org.oshmem.spi.Spml;

/**
 * Moves data between this PE's GPU memory and a host region on any PE, which no single transport can do. Unless this PE
 * maps that region, the data pass through a temporary host buffer of limited size: a get into it, and then a put from it.
 */
final class Staging implements Spml {
    private static final long MAX_BUFFER_BYTES = 4 << 20;

    /** The context's ordinary routes, by world PE. */
    private final Spml routes;

    private final int myPe;

    Staging(Spml routes, int myPe) {
        this.routes = routes;
        this.myPe = myPe;
    }

    @Override
    public void put(Region dest, long destOffset, Memory source, long sourceOffset, long bytes, int pe) {
        putStrided(dest, destOffset, 1, source, sourceOffset, 1, 1, bytes, pe);
    }

    @Override
    public void get(Memory dest, long destOffset, Region source, long sourceOffset, long bytes, int pe) {
        getStrided(dest, destOffset, 1, source, sourceOffset, 1, 1, bytes, pe);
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
        Memory mapped = mappedPart(dest, pe, source);
        if (mapped == null) {
            move(
                    new Side(dest, destOffset, destStride, pe),
                    new Side(source, sourceOffset, sourceStride, myPe),
                    blockBytes,
                    blocks);
        } else {
            read(mapped, destOffset, destStride, source, sourceOffset, sourceStride, blockBytes, blocks, myPe);
            routes.quiet();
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
        Memory mapped = mappedPart(source, pe, dest);
        if (mapped == null) {
            move(
                    new Side(dest, destOffset, destStride, myPe),
                    new Side(source, sourceOffset, sourceStride, pe),
                    blockBytes,
                    blocks);
        } else {
            write(dest, destOffset, destStride, mapped, sourceOffset, sourceStride, blockBytes, blocks, myPe);
            routes.quiet();
        }
    }

    /** That PE's part of a host region, if it can be the local side of a copy with {@code onGpu}; otherwise null. */
    private @Nullable Memory mappedPart(Region host, int pe, Memory onGpu) {
        if (onGpu.space() != MemorySpace.DEVICE) {
            return null;
        }
        if (pe == myPe) {
            return host;
        }
        MemorySegment part = host instanceof SymmetricRegion region ? region.peers[pe] : null;
        return part == null ? null : Memory.of(part);
    }

    private void read(
            Memory local,
            long offset,
            long stride,
            Memory source,
            long sourceOffset,
            long sourceStride,
            long blockBytes,
            long blocks,
            int pe) {
        if (source instanceof WrappedMemory wrapped) {
            wrapped.gpu().copyStrided(local, offset, stride, wrapped, sourceOffset, sourceStride, blockBytes, blocks);
        } else {
            routes.getStrided(
                    local, offset, stride, (Region) source, sourceOffset, sourceStride, blockBytes, blocks, pe);
        }
    }

    private void write(
            Memory dest,
            long destOffset,
            long destStride,
            Memory local,
            long offset,
            long stride,
            long blockBytes,
            long blocks,
            int pe) {
        if (dest instanceof WrappedMemory wrapped) {
            wrapped.gpu().copyStrided(wrapped, destOffset, destStride, local, offset, stride, blockBytes, blocks);
        } else {
            routes.putStrided((Region) dest, destOffset, destStride, local, offset, stride, blockBytes, blocks, pe);
        }
    }

    /** The source or the destination of a move: a region on some PE, or another library's GPU memory on this one. */
    private record Side(Memory memory, long offset, long stride, int pe) {
        long at(long block) {
            return offset + block * stride;
        }

        Side bytesOf(long block) {
            return new Side(memory, at(block), 1, pe);
        }
    }

    private void move(Side dest, Side source, long blockBytes, long blocks) {
        if (blockBytes > MAX_BUFFER_BYTES) {
            for (long block = 0; block < blocks; block++) {
                move(dest.bytesOf(block), source.bytesOf(block), 1, blockBytes);
            }
            return;
        }
        long batch = Math.min(blocks, MAX_BUFFER_BYTES / blockBytes);
        try (Arena arena = Arena.ofConfined()) {
            Memory buffer = Memory.of(arena.allocate(batch * blockBytes));
            for (long done = 0; done < blocks; done += batch) {
                long batchBlocks = Math.min(batch, blocks - done);
                read(
                        buffer,
                        0,
                        blockBytes,
                        source.memory(),
                        source.at(done),
                        source.stride(),
                        blockBytes,
                        batchBlocks,
                        source.pe());
                write(
                        dest.memory(),
                        dest.at(done),
                        dest.stride(),
                        buffer,
                        0,
                        blockBytes,
                        blockBytes,
                        batchBlocks,
                        dest.pe());
            }
            // The last step is always a put, but the caller may be a get, whose data must be in place when it returns.
            routes.quiet();
        }
    }

    @Override
    public long fetchAtomic(AtomicOp op, Region dest, long offset, int width, long operand, long expected, int pe) {
        return routes.fetchAtomic(op, dest, offset, width, operand, expected, pe);
    }

    @Override
    public void fence() {
        routes.fence();
    }

    @Override
    public void quiet() {
        routes.quiet();
    }
}
