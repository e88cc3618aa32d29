package org.oshmem.chaos;

import java.lang.foreign.MemorySegment;
import org.oshmem.spi.AtomicOp;
import org.oshmem.spi.ForwardingSpml;
import org.oshmem.spi.Memory;
import org.oshmem.spi.Region;
import org.oshmem.spi.Segments;
import org.oshmem.spi.Spml;

/** Puts the operations on far PEs into a {@link Backlog}, some of them in two pieces that travel apart. */
final class ReorderingSpml extends ForwardingSpml {
    private final Network network;
    private final Backlog backlog;
    private final Dice dice;
    private final Thread courier;
    private final Runnable onClose;

    ReorderingSpml(Spml context, Network network, Backlog backlog, Dice dice, Thread courier, Runnable onClose) {
        super(context);
        this.network = network;
        this.backlog = backlog;
        this.dice = dice;
        this.courier = courier;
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

    /** False for a confined arena's, which only its own thread may touch. */
    private boolean canUseLater(Memory local) {
        return local.segment().isAccessibleBy(courier);
    }

    @Override
    public void put(Region dest, long destOffset, Memory source, long sourceOffset, long bytes, int pe) {
        if (network.isFar(pe)) {
            holdPut(dest, destOffset, copyOf(source, sourceOffset, bytes), 0, bytes, pe);
        } else {
            super.put(dest, destOffset, source, sourceOffset, bytes, pe);
        }
    }

    @Override
    public void putNbi(Region dest, long destOffset, Memory source, long sourceOffset, long bytes, int pe) {
        if (network.isFar(pe) && canUseLater(source)) {
            holdPut(dest, destOffset, source, sourceOffset, bytes, pe);
        } else {
            put(dest, destOffset, source, sourceOffset, bytes, pe);
        }
    }

    /** The cut falls between two words, since a wait may never see half of one. */
    private void holdPut(Region dest, long to, Memory source, long from, long bytes, int pe) {
        long words = dice.cut(bytes / Long.BYTES);
        long head = words == 0 ? 0 : words * Long.BYTES - to % Long.BYTES;
        if (head > 0) {
            backlog.holdWrite(pe, dice.dataDelay(), head, () -> super.put(dest, to, source, from, head, pe));
        }
        long tail = bytes - head;
        backlog.holdWrite(pe, dice.dataDelay(), tail, () -> super.put(dest, to + head, source, from + head, tail, pe));
        dice.stall();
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
        if (!network.isFar(pe)) {
            super.putStrided(dest, to, destStride, source, from, sourceStride, blockBytes, blocks, pe);
            return;
        }
        long head = dice.cut(blocks);
        if (head > 0) {
            holdBlocks(
                    dest, to, destStride, copyOf(source, from, sourceStride, blockBytes, head), blockBytes, head, pe);
        }
        Memory tail = copyOf(source, from + head * sourceStride, sourceStride, blockBytes, blocks - head);
        holdBlocks(dest, to + head * destStride, destStride, tail, blockBytes, blocks - head, pe);
        dice.stall();
    }

    private void holdBlocks(Region dest, long to, long stride, Memory packed, long blockBytes, long blocks, int pe) {
        backlog.holdWrite(
                pe,
                dice.dataDelay(),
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
        if (!network.isFar(pe)) {
            super.putSignal(dest, to, source, from, bytes, op, signal, signalOffset, value, pe);
            return;
        }
        Memory copy = copyOf(source, from, bytes);
        backlog.holdWrite(
                pe,
                dice.dataDelay(),
                bytes,
                () -> super.putSignal(dest, to, copy, 0, bytes, op, signal, signalOffset, value, pe));
        dice.stall();
    }

    @Override
    public void post(Region dest, long to, Memory source, long from, long bytes, long flagOffset, long flag, int pe) {
        if (!network.isFar(pe)) {
            super.post(dest, to, source, from, bytes, flagOffset, flag, pe);
            return;
        }
        Memory copy = copyOf(source, from, bytes);
        backlog.holdPost(
                new Backlog.Flag(pe, dest.id(), flagOffset),
                dice.dataDelay(),
                bytes,
                () -> super.post(dest, to, copy, 0, bytes, flagOffset, flag, pe));
        dice.stall();
    }

    @Override
    public void postAtomic(AtomicOp op, Region dest, long offset, int width, long operand, int pe) {
        if (network.isFar(pe)) {
            backlog.holdWrite(pe, dice.flagDelay(), 0, () -> super.postAtomic(op, dest, offset, width, operand, pe));
            dice.stall();
        } else {
            super.postAtomic(op, dest, offset, width, operand, pe);
        }
    }

    @Override
    public long fetchAtomic(AtomicOp op, Region dest, long offset, int width, long operand, long expected, int pe) {
        if (network.isFar(pe)) {
            backlog.awaitFenced(pe);
        }
        return super.fetchAtomic(op, dest, offset, width, operand, expected, pe);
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

    /** Shows an owner that reuses its data before the reader has said that it is done. */
    private void readLate(int pe) {
        if (network.isFar(pe)) {
            dice.stall();
        }
    }

    @Override
    public void getNbi(Memory dest, long destOffset, Region source, long sourceOffset, long bytes, int pe) {
        if (network.isFar(pe) && canUseLater(dest)) {
            backlog.holdRead(dice.dataDelay(), () -> super.get(dest, destOffset, source, sourceOffset, bytes, pe));
        } else {
            super.getNbi(dest, destOffset, source, sourceOffset, bytes, pe);
        }
    }

    @Override
    public void fence() {
        backlog.fence();
        super.fence(); // for near PEs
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
