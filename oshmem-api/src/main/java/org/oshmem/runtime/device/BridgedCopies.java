package org.oshmem.runtime.device;

import java.lang.foreign.MemorySegment;
import org.oshmem.MemorySpace;
import org.oshmem.runtime.health.Health;
import org.oshmem.spi.AtomicOp;
import org.oshmem.spi.Gpu;
import org.oshmem.spi.GpuKernels;
import org.oshmem.spi.Memory;
import org.oshmem.spi.Region;
import org.oshmem.spi.Segments;
import org.oshmem.spi.Spml;
import org.oshmem.spi.Waiter;

/**
 * The host's puts and gets to GPUs that no transport reaches. A kernel makes each through the job's transfer, and it is
 * complete when it returns. Host data pass through a pinned buffer.
 */
final class BridgedCopies implements Spml {
    private static final long BUFFER_BYTES = 2 << 20;

    private final GpuKernels.Bridge bridge;
    private final Gpu.Stream stream;
    private final Waiter waiter;
    private final Health health;
    private final MemorySegment buffer;

    BridgedCopies(GpuKernels.Bridge bridge, Gpu.Stream stream, Waiter waiter, Health health) {
        this.bridge = bridge;
        this.stream = stream;
        this.waiter = waiter;
        this.health = health;
        this.buffer = bridge.pinned(BUFFER_BYTES);
    }

    /** The first of some equally spaced blocks. */
    private record Blocks<M extends Memory>(M memory, long offset, long stride) {
        Blocks<M> from(long block, long bytes) {
            return new Blocks<>(memory, offset + block * stride + bytes, stride);
        }
    }

    @Override
    public void put(Region dest, long destOffset, Memory source, long sourceOffset, long bytes, int pe) {
        putStrided(dest, destOffset, bytes, source, sourceOffset, bytes, bytes, 1, pe);
    }

    @Override
    public void get(Memory dest, long destOffset, Region source, long sourceOffset, long bytes, int pe) {
        getStrided(dest, destOffset, bytes, source, sourceOffset, bytes, bytes, 1, pe);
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
        move(
                true,
                new Blocks<>(dest, destOffset, destStride),
                new Blocks<>(source, sourceOffset, sourceStride),
                blockBytes,
                blocks,
                pe);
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
        move(
                false,
                new Blocks<>(source, sourceOffset, sourceStride),
                new Blocks<>(dest, destOffset, destStride),
                blockBytes,
                blocks,
                pe);
    }

    private void move(
            boolean isPut, Blocks<Region> remote, Blocks<Memory> local, long blockBytes, long blocks, int pe) {
        if (local.memory().space() == MemorySpace.DEVICE) {
            run(isPut, remote, local.memory().address() + local.offset(), local.stride(), blockBytes, blocks, pe);
            return;
        }
        long batch = Math.max(1, BUFFER_BYTES / blockBytes);
        for (long block = 0; block < blocks; block += batch) {
            for (long at = 0; at < blockBytes; at += BUFFER_BYTES) {
                long bytes = Math.min(BUFFER_BYTES, blockBytes - at);
                buffered(
                        isPut,
                        remote.from(block, at),
                        local.from(block, at),
                        bytes,
                        Math.min(batch, blocks - block),
                        pe);
            }
        }
    }

    private synchronized void buffered(
            boolean isPut, Blocks<Region> remote, Blocks<Memory> local, long bytes, long blocks, int pe) {
        MemorySegment host = local.memory().segment();
        if (isPut) {
            Segments.copyStrided(buffer, 0, bytes, host, local.offset(), local.stride(), bytes, blocks);
        }
        run(isPut, remote, buffer.address(), bytes, bytes, blocks, pe);
        if (!isPut) {
            Segments.copyStrided(host, local.offset(), local.stride(), buffer, 0, bytes, bytes, blocks);
        }
    }

    private void run(
            boolean isPut, Blocks<Region> remote, long local, long localStride, long bytes, long blocks, int pe) {
        bridge.move(
                stream,
                isPut,
                remote.memory(),
                remote.offset(),
                remote.stride(),
                local,
                localStride,
                bytes,
                blocks,
                pe);
        for (long state = Waiter.START; !stream.isIdle(); ) {
            state = waiter.idle(state, Waiter.ANY_PE);
        }
        health.checkNow(isPut ? "put" : "get"); // a failure ends the kernel too
    }

    @Override
    public long fetchAtomic(AtomicOp op, Region dest, long offset, int width, long operand, long expected, int pe) {
        throw new UnsupportedOperationException("the host cannot make atomics on device memory");
    }

    @Override
    public void fence() {
        // Everything is complete already.
    }

    @Override
    public void quiet() {
        // Everything is complete already.
    }
}
