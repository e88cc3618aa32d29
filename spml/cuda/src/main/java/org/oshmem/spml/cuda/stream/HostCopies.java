package org.oshmem.spml.cuda.stream;

import java.lang.foreign.MemorySegment;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import org.oshmem.MemorySpace;
import org.oshmem.spi.AtomicOp;
import org.oshmem.spi.Memory;
import org.oshmem.spi.Region;
import org.oshmem.spi.Spml;
import org.oshmem.spi.Waiter;
import org.oshmem.spml.cuda.driver.CudaContext;
import org.oshmem.spml.cuda.memory.DevicePool;
import org.oshmem.spml.cuda.memory.PeerMemory;

/**
 * Puts and gets that the host makes on device memory. Each is complete when it returns, so one object serves every
 * context. The GPU copies directly to and from the regions of the host's heap that {@link HostPins} has registered.
 * Other host data are staged, since the garbage collector may move a Java array.
 */
public final class HostCopies implements Spml {
    /**
     * How to copy host memory.
     *
     * @param helpers the threads that help the caller to stage a long copy
     */
    public record Options(int helpers, boolean pinsHeap) {}

    /** Up to this size, staging costs less than a copy's latency. */
    private static final long MAX_ALWAYS_STAGED = 16 << 10;

    private final CudaStream stream;
    private final Waiter waiter;
    private final PeerMemory peers;
    private final StagedCopies staged;
    private final @Nullable HostPins pins;

    public HostCopies(CudaContext context, CudaStream stream, Waiter waiter, PeerMemory peers, Options options) {
        this.stream = stream;
        this.waiter = waiter;
        this.peers = peers;
        this.staged = new StagedCopies(context, stream, waiter, options.helpers());
        this.pins = options.pinsHeap() ? new HostPins(context) : null;
    }

    /** Fills new memory with zeros and returns it. If that fails, the memory is freed. */
    public DevicePool.Piece zeroed(DevicePool.Piece piece) {
        try {
            stream.fill(piece.address(), 1, 0, piece.size());
            finish(stream, waiter);
        } catch (RuntimeException e) {
            piece.close();
            throw e;
        }
        return piece;
    }

    static void finish(CudaStream stream, Waiter waiter) {
        for (long state = Waiter.START; !stream.isIdle(); ) {
            state = waiter.idle(state, Waiter.ANY_PE);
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
        transfer(
                true,
                mappedAddress(dest, pe) + destOffset,
                destStride,
                source,
                sourceOffset,
                sourceStride,
                blockBytes,
                blocks);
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
        transfer(
                false,
                mappedAddress(source, pe) + sourceOffset,
                sourceStride,
                dest,
                destOffset,
                destStride,
                blockBytes,
                blocks);
    }

    /** Sets words of this PE's device memory. */
    public void write(long address, long... words) {
        long bytes = (long) words.length * Long.BYTES;
        transfer(true, address, bytes, Memory.of(MemorySegment.ofArray(words)), 0, bytes, bytes, 1);
    }

    /**
     * Copies blocks between the device address {@code remote}, which may be this PE's own, and local memory of either
     * space, and waits until that is done. Strides are in bytes.
     */
    public void transfer(
            boolean isPut,
            long remote,
            long remoteStride,
            Memory local,
            long offset,
            long localStride,
            long blockBytes,
            long blocks) {
        if (local.space() == MemorySpace.DEVICE) {
            onDevice(isPut, remote, remoteStride, local.address() + offset, localStride, blockBytes, blocks);
            return;
        }
        if (blocks > 1 && remoteStride == blockBytes && localStride == blockBytes) {
            withHost(isPut, remote, 0, local, offset, 0, blocks * blockBytes, 1);
        } else {
            withHost(isPut, remote, remoteStride, local, offset, localStride, blockBytes, blocks);
        }
    }

    private synchronized void withHost(
            boolean isPut,
            long remote,
            long remoteStride,
            Memory local,
            long offset,
            long localStride,
            long blockBytes,
            long blocks) {
        if (blocks == 1
                && blockBytes > MAX_ALWAYS_STAGED
                && local instanceof Region region
                && pins != null
                && pins.admits(region, blockBytes)) {
            long start = Objects.checkFromIndexSize(offset, blockBytes, region.size());
            onDevice(isPut, remote, 0, region.address() + start, 0, blockBytes, 1);
        } else if (blockBytes > 0) {
            staged.transfer(isPut, remote, remoteStride, local.segment(), offset, localStride, blockBytes, blocks);
        }
    }

    private void onDevice(
            boolean isPut, long remote, long remoteStride, long local, long localStride, long blockBytes, long blocks) {
        if (isPut) {
            stream.copyStrided(remote, remoteStride, local, localStride, blockBytes, blocks);
        } else {
            stream.copyStrided(local, localStride, remote, remoteStride, blockBytes, blocks);
        }
        finish(stream, waiter);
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

    @Override
    public long mappedAddress(Region region, int pe) {
        return peers.address(region, pe);
    }

    public void release() {
        if (pins != null) {
            pins.close();
        }
        staged.close();
    }
}
