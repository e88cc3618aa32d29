package org.oshmem.chaos;

import java.lang.foreign.MemorySegment;
import org.oshmem.spi.AtomicOp;
import org.oshmem.spi.ForwardingSpml;
import org.oshmem.spi.Memory;
import org.oshmem.spi.Region;
import org.oshmem.spi.Segments;
import org.oshmem.spi.Spml;

/**
 * Queues operations on remote PEs in a {@link Backlog}. Some puts are split in two, with a separate delay for each
 * half.
 */
final class ReorderingSpml extends ForwardingSpml {
    private final Network network;
    private final Backlog backlog;
    private final RandomDelays delays;
    private final Thread deliveryThread;
    private final Runnable onClose;

    ReorderingSpml(
            Spml context,
            Network network,
            Backlog backlog,
            RandomDelays delays,
            Thread deliveryThread,
            Runnable onClose) {
        super(context);
        this.network = network;
        this.backlog = backlog;
        this.delays = delays;
        this.deliveryThread = deliveryThread;
        this.onClose = onClose;
    }

    private static Memory copyOf(Memory source, long offset, long stride, long blockBytes, long blocks) {
        MemorySegment copy =
                MemorySegment.ofArray(new long[Math.toIntExact(Math.ceilDiv(blockBytes * blocks, Long.BYTES))]);
        Segments.copyStrided(copy, 0, blockBytes, source.segment(), offset, stride, blockBytes, blocks);
        return Memory.of(copy);
    }

    private static Memory copyOf(Memory source, long offset, long bytes) {
        return copyOf(source, offset, bytes, bytes, 1);
    }

    /** Whether the delivery thread may access this memory. It may not if the memory is from a confined arena. */
    private boolean canUseLater(Memory local) {
        return local.segment().isAccessibleBy(deliveryThread);
    }

    @Override
    public void put(Region dest, long destOffset, Memory source, long sourceOffset, long bytes, int pe) {
        if (network.isRemote(pe)) {
            holdPut(dest, destOffset, copyOf(source, sourceOffset, bytes), 0, bytes, pe);
        } else {
            super.put(dest, destOffset, source, sourceOffset, bytes, pe);
        }
    }

    @Override
    public void putNbi(Region dest, long destOffset, Memory source, long sourceOffset, long bytes, int pe) {
        if (network.isRemote(pe) && canUseLater(source)) {
            holdPut(dest, destOffset, source, sourceOffset, bytes, pe);
        } else {
            put(dest, destOffset, source, sourceOffset, bytes, pe);
        }
    }

    /** Splits only at a word boundary of the destination, so that a waiting PE never sees half a word. */
    private void holdPut(Region dest, long to, Memory source, long from, long bytes, int pe) {
        long words = delays.splitPoint(bytes / Long.BYTES);
        long head = words == 0 ? 0 : words * Long.BYTES - to % Long.BYTES;
        if (head > 0) {
            backlog.holdWrite(pe, delays.dataDelay(), head, () -> super.put(dest, to, source, from, head, pe));
        }
        long tail = bytes - head;
        backlog.holdWrite(
                pe, delays.dataDelay(), tail, () -> super.put(dest, to + head, source, from + head, tail, pe));
        delays.maybeStall();
    }

    @Override
    public void putStrided(
            Region dest,
            long to,
            long destStride,
            Memory source,
            long from,
            long sourceStride,
            long blockBytes,
            long blocks,
            int pe) {
        if (!network.isRemote(pe)) {
            super.putStrided(dest, to, destStride, source, from, sourceStride, blockBytes, blocks, pe);
            return;
        }
        long head = delays.splitPoint(blocks);
        if (head > 0) {
            holdBlocks(
                    dest, to, destStride, copyOf(source, from, sourceStride, blockBytes, head), blockBytes, head, pe);
        }
        Memory tail = copyOf(source, from + head * sourceStride, sourceStride, blockBytes, blocks - head);
        holdBlocks(dest, to + head * destStride, destStride, tail, blockBytes, blocks - head, pe);
        delays.maybeStall();
    }

    private void holdBlocks(Region dest, long to, long stride, Memory packed, long blockBytes, long blocks, int pe) {
        backlog.holdWrite(
                pe,
                delays.dataDelay(),
                packed.size(),
                () -> super.putStrided(dest, to, stride, packed, 0, blockBytes, blockBytes, blocks, pe));
    }

    @Override
    public void putSignal(
            Region dest,
            long to,
            Memory source,
            long from,
            long bytes,
            AtomicOp op,
            Region signal,
            long signalOffset,
            long value,
            int pe) {
        if (!network.isRemote(pe)) {
            super.putSignal(dest, to, source, from, bytes, op, signal, signalOffset, value, pe);
            return;
        }
        putSignalNbi(dest, to, copyOf(source, from, bytes), 0, bytes, op, signal, signalOffset, value, pe);
    }

    @Override
    public void putSignalNbi(
            Region dest,
            long to,
            Memory source,
            long from,
            long bytes,
            AtomicOp op,
            Region signal,
            long signalOffset,
            long value,
            int pe) {
        if (bytes == 0 || !network.isRemote(pe) || !canUseLater(source)) {
            super.putSignalNbi(dest, to, source, from, bytes, op, signal, signalOffset, value, pe);
            return;
        }
        backlog.holdWrite(
                pe,
                delays.dataDelay(),
                bytes,
                () -> super.putSignal(dest, to, source, from, bytes, op, signal, signalOffset, value, pe));
        delays.maybeStall();
    }

    @Override
    public void post(Region dest, long to, Memory source, long from, long bytes, long flagOffset, long flag, int pe) {
        if (!network.isRemote(pe)) {
            super.post(dest, to, source, from, bytes, flagOffset, flag, pe);
            return;
        }
        Memory copy = copyOf(source, from, bytes);
        backlog.holdPost(
                new Backlog.Flag(pe, dest.id(), flagOffset),
                delays.dataDelay(),
                bytes,
                () -> super.post(dest, to, copy, 0, bytes, flagOffset, flag, pe));
        delays.maybeStall();
    }

    @Override
    public void postAtomic(AtomicOp op, Region dest, long offset, int width, long operand, int pe) {
        if (network.isRemote(pe)) {
            backlog.holdWrite(pe, delays.flagDelay(), 0, () -> super.postAtomic(op, dest, offset, width, operand, pe));
            delays.maybeStall();
        } else {
            super.postAtomic(op, dest, offset, width, operand, pe);
        }
    }

    @Override
    public long fetchAtomic(AtomicOp op, Region dest, long offset, int width, long operand, long expected, int pe) {
        if (network.isRemote(pe)) {
            backlog.awaitFenced(pe);
        }
        return super.fetchAtomic(op, dest, offset, width, operand, expected, pe);
    }

    /** The atomic takes effect at once, but its result arrives late. */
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
        if (!network.isRemote(pe) || !canUseLater(result)) {
            super.fetchAtomicNbi(result, resultOffset, op, dest, offset, width, operand, expected, pe);
            return;
        }
        MemorySegment old = MemorySegment.ofArray(new long[1]);
        super.fetchAtomicNbi(Memory.of(old), 0, op, dest, offset, width, operand, expected, pe);
        backlog.holdRead(delays.dataDelay(), () -> Segments.copy(result.segment(), resultOffset, old, 0, width));
    }

    @Override
    public void get(Memory dest, long destOffset, Region source, long sourceOffset, long bytes, int pe) {
        readLate(pe);
        super.get(dest, destOffset, source, sourceOffset, bytes, pe);
    }

    @Override
    public void getStrided(
            Memory dest,
            long to,
            long destStride,
            Region source,
            long from,
            long sourceStride,
            long blockBytes,
            long blocks,
            int pe) {
        readLate(pe);
        super.getStrided(dest, to, destStride, source, from, sourceStride, blockBytes, blocks, pe);
    }

    /** Sometimes delays a get, to expose a program that overwrites its data before the reader has finished. */
    private void readLate(int pe) {
        if (network.isRemote(pe)) {
            delays.maybeStall();
        }
    }

    @Override
    public void getNbi(Memory dest, long destOffset, Region source, long sourceOffset, long bytes, int pe) {
        if (network.isRemote(pe) && canUseLater(dest)) {
            backlog.holdRead(delays.dataDelay(), () -> super.get(dest, destOffset, source, sourceOffset, bytes, pe));
        } else {
            super.getNbi(dest, destOffset, source, sourceOffset, bytes, pe);
        }
    }

    @Override
    public void fence() {
        backlog.fence();
        super.fence(); // for operations on local PEs, which bypass the backlog
    }

    @Override
    public void quiet() {
        backlog.awaitAll();
        super.quiet();
    }

    @Override
    public int progress() {
        return backlog.tryDeliverDue() + super.progress();
    }

    @Override
    public void close() {
        onClose.run();
        super.close();
    }
}
