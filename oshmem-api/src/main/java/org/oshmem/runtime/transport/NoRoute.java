package org.oshmem.runtime.transport;

import org.jspecify.annotations.Nullable;
import org.oshmem.ShmemException;
import org.oshmem.spi.AtomicOp;
import org.oshmem.spi.Memory;
import org.oshmem.spi.Region;
import org.oshmem.spi.Spml;
import org.oshmem.spi.Transport;

/**
 * Stands in for a transport to the GPUs that none reaches. Once the job has a transfer component, the host's puts and gets
 * go through that.
 */
final class NoRoute implements Transport, Spml {
    private final String reason;
    private volatile @Nullable Spml detour;

    NoRoute(String reason) {
        this.reason = reason;
    }

    /** Each put and get of {@code other} must be complete when it returns. */
    void use(Spml other) {
        detour = other;
    }

    private Spml detourTo(int pe) {
        Spml known = detour;
        if (known == null) {
            throw new ShmemException("nothing reaches the GPU memory of PE " + pe + ": " + reason);
        }
        return known;
    }

    @Override
    public boolean reaches(int pe) {
        return true;
    }

    @Override
    public byte[] export(Region region) {
        return new byte[0];
    }

    @Override
    public void attach(Region region, int pe, byte[] handle) {}

    @Override
    public void detach(Region region) {}

    @Override
    public Spml openContext() {
        return this;
    }

    @Override
    public void put(Region dest, long destOffset, Memory source, long sourceOffset, long bytes, int pe) {
        detourTo(pe).put(dest, destOffset, source, sourceOffset, bytes, pe);
    }

    @Override
    public void get(Memory dest, long destOffset, Region source, long sourceOffset, long bytes, int pe) {
        detourTo(pe).get(dest, destOffset, source, sourceOffset, bytes, pe);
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
        detourTo(pe)
                .putStrided(dest, destOffset, destStride, source, sourceOffset, sourceStride, blockBytes, blocks, pe);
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
        detourTo(pe)
                .getStrided(dest, destOffset, destStride, source, sourceOffset, sourceStride, blockBytes, blocks, pe);
    }

    @Override
    public long fetchAtomic(AtomicOp op, Region dest, long offset, int width, long operand, long expected, int pe) {
        return detourTo(pe).fetchAtomic(op, dest, offset, width, operand, expected, pe);
    }

    @Override
    public void fence() {}

    @Override
    public void quiet() {}

    @Override
    public void close() {}
}
