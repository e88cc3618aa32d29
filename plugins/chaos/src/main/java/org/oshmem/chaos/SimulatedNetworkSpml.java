package org.oshmem.chaos;

import java.lang.foreign.MemorySegment;
import org.jspecify.annotations.Nullable;
import org.oshmem.spi.AtomicOp;
import org.oshmem.spi.ForwardingSpml;
import org.oshmem.spi.Memory;
import org.oshmem.spi.Region;
import org.oshmem.spi.Spml;

/**
 * Makes PEs look remote: hides their mapped memory, and keeps the sender busy for each message to one of them. A
 * strided put or a put with a signal counts as one message.
 */
final class SimulatedNetworkSpml extends ForwardingSpml {
    private final Spml context;
    private final Network network;

    SimulatedNetworkSpml(Spml context, Network network) {
        super(context);
        this.context = context;
        this.network = network;
    }

    /** Spins for the cost of a message, which is shorter than any sleep. */
    private void chargeMessage(int pe) {
        if (network.costNanos() > 0 && pe != network.myPe() && network.isRemote(pe)) {
            for (long start = System.nanoTime(); System.nanoTime() - start < network.costNanos(); ) {
                Thread.onSpinWait();
            }
        }
    }

    @Override
    public @Nullable MemorySegment mapped(Region region, int pe) {
        return network.isRemote(pe) ? null : super.mapped(region, pe);
    }

    @Override
    public void put(Region dest, long destOffset, Memory source, long sourceOffset, long bytes, int pe) {
        chargeMessage(pe);
        super.put(dest, destOffset, source, sourceOffset, bytes, pe);
    }

    @Override
    public void get(Memory dest, long destOffset, Region source, long sourceOffset, long bytes, int pe) {
        chargeMessage(pe);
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
        chargeMessage(pe);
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
        chargeMessage(pe);
        super.getStrided(dest, destOffset, destStride, source, sourceOffset, sourceStride, blockBytes, blocks, pe);
    }

    @Override
    public void putNbi(Region dest, long destOffset, Memory source, long sourceOffset, long bytes, int pe) {
        chargeMessage(pe);
        super.putNbi(dest, destOffset, source, sourceOffset, bytes, pe);
    }

    @Override
    public void getNbi(Memory dest, long destOffset, Region source, long sourceOffset, long bytes, int pe) {
        chargeMessage(pe);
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
        chargeMessage(pe);
        super.putSignal(dest, destOffset, source, sourceOffset, bytes, op, signal, signalOffset, value, pe);
    }

    @Override
    public void putSignalNbi(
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
        chargeMessage(pe);
        context.putSignalNbi(dest, destOffset, source, sourceOffset, bytes, op, signal, signalOffset, value, pe);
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
        chargeMessage(pe);
        super.post(dest, destOffset, source, sourceOffset, bytes, flagOffset, flag, pe);
    }

    @Override
    public long fetchAtomic(AtomicOp op, Region dest, long offset, int width, long operand, long expected, int pe) {
        chargeMessage(pe);
        return super.fetchAtomic(op, dest, offset, width, operand, expected, pe);
    }

    @Override
    public void fetchAtomicNbi(
            Memory result,
            long resultOffset,
            AtomicOp op,
            Region dest,
            long offset,
            int width,
            long operand,
            long expected,
            int pe) {
        chargeMessage(pe);
        context.fetchAtomicNbi(result, resultOffset, op, dest, offset, width, operand, expected, pe);
    }

    @Override
    public void postAtomic(AtomicOp op, Region dest, long offset, int width, long operand, int pe) {
        chargeMessage(pe);
        super.postAtomic(op, dest, offset, width, operand, pe);
    }
}
