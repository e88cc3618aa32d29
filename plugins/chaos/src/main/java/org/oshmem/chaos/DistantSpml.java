package org.oshmem.chaos;

import java.lang.foreign.MemorySegment;
import org.jspecify.annotations.Nullable;
import org.oshmem.spi.AtomicOp;
import org.oshmem.spi.ForwardingSpml;
import org.oshmem.spi.Memory;
import org.oshmem.spi.Region;
import org.oshmem.spi.Spml;

/** Hides the mappings of far PEs, and charges for each message to one. A strided or signalling put is one message. */
final class DistantSpml extends ForwardingSpml {
    private final Network network;

    DistantSpml(Spml context, Network network) {
        super(context);
        this.network = network;
    }

    /** It spins, since no sleep is as short as a message. */
    private void pay(int pe) {
        if (network.costNanos() > 0 && pe != network.myPe() && network.isFar(pe)) {
            for (long start = System.nanoTime(); System.nanoTime() - start < network.costNanos(); ) {
                Thread.onSpinWait();
            }
        }
    }

    @Override
    public @Nullable MemorySegment mapped(Region region, int pe) {
        return network.isFar(pe) ? null : super.mapped(region, pe);
    }

    @Override
    public void put(Region dest, long destOffset, Memory source, long sourceOffset, long bytes, int pe) {
        pay(pe);
        super.put(dest, destOffset, source, sourceOffset, bytes, pe);
    }

    @Override
    public void get(Memory dest, long destOffset, Region source, long sourceOffset, long bytes, int pe) {
        pay(pe);
        super.get(dest, destOffset, source, sourceOffset, bytes, pe);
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
        pay(pe);
        super.putStrided(dest, destOffset, destStride, source, sourceOffset, sourceStride, blockBytes, blocks, pe);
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
        pay(pe);
        super.getStrided(dest, destOffset, destStride, source, sourceOffset, sourceStride, blockBytes, blocks, pe);
    }

    @Override
    public void putNbi(Region dest, long destOffset, Memory source, long sourceOffset, long bytes, int pe) {
        pay(pe);
        super.putNbi(dest, destOffset, source, sourceOffset, bytes, pe);
    }

    @Override
    public void getNbi(Memory dest, long destOffset, Region source, long sourceOffset, long bytes, int pe) {
        pay(pe);
        super.getNbi(dest, destOffset, source, sourceOffset, bytes, pe);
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
        pay(pe);
        super.putSignal(dest, destOffset, source, sourceOffset, bytes, op, signal, signalOffset, value, pe);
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
        pay(pe);
        super.post(dest, destOffset, source, sourceOffset, bytes, flagOffset, flag, pe);
    }

    @Override
    public long fetchAtomic(AtomicOp op, Region dest, long offset, int width, long operand, long expected, int pe) {
        pay(pe);
        return super.fetchAtomic(op, dest, offset, width, operand, expected, pe);
    }

    @Override
    public void postAtomic(AtomicOp op, Region dest, long offset, int width, long operand, int pe) {
        pay(pe);
        super.postAtomic(op, dest, offset, width, operand, pe);
    }
}
