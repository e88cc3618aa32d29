package org.oshmem.spml.ucx.operation;

import java.lang.foreign.MemorySegment;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;
import org.oshmem.spi.AtomicOp;
import org.oshmem.spi.Memory;
import org.oshmem.spi.Region;
import org.oshmem.spi.Spml;
import org.oshmem.spml.ucx.operation.CpuOperations.Blocks;
import org.oshmem.spml.ucx.worker.BufferPool;

/**
 * One context's operations on host memory. It gives each to {@link NicOperations} or {@link CpuOperations}. They share
 * one {@link OperationQueue}, so fence and quiet hold across both.
 */
public final class UcxSpml implements Spml {
    /** Without RDMA, UCX answers a larger get in many small pieces, so an active message is faster. */
    private static final long MAX_NATIVE_GET_BYTES = 8192;

    /**
     * If the target's CPU sets a signal, data of up to this size go to it too. That costs a copy, and saves the round
     * trip of a flush between the two.
     */
    private static final long MAX_CPU_SIGNALLED_BYTES = 8192;

    /** Strided blocks up to this size are packed into active messages. Larger ones are sent one by one. */
    private static final long MAX_PACKED_BLOCK_BYTES = BufferPool.MAX_DATA / 8;

    private final OperationQueue queue;
    private final boolean hasNativePuts;

    /** The PEs agree on it as they connect, which may be after a context was opened. */
    private final BooleanSupplier hasNativeAtomics;

    private final int myPe;
    private final NicOperations nic;
    private final CpuOperations cpu;
    private final Atomic.Route nicAtomics;
    private final Atomic.Route cpuAtomics;

    public UcxSpml(OperationQueue queue, boolean hasNativePuts, BooleanSupplier hasNativeAtomics, int myPe) {
        this.queue = queue;
        this.hasNativePuts = hasNativePuts;
        this.hasNativeAtomics = hasNativeAtomics;
        this.myPe = myPe;
        this.nic = new NicOperations(queue);
        this.cpu = new CpuOperations(queue);
        this.nicAtomics = nic::atomic;
        this.cpuAtomics = cpu::atomic;
    }

    private Atomic.Route atomics() {
        return hasNativeAtomics.getAsBoolean() ? nicAtomics : cpuAtomics;
    }

    private void put(
            Region dest, long destOffset, Memory source, long sourceOffset, long bytes, int pe, boolean isBlocking) {
        if (hasNativePuts) {
            nic.put(dest, destOffset, source, sourceOffset, bytes, pe, isBlocking);
        } else {
            cpu.put(dest, destOffset, source, sourceOffset, bytes, null, pe, isBlocking);
        }
    }

    @Override
    public void put(Region dest, long destOffset, Memory source, long sourceOffset, long bytes, int pe) {
        put(dest, destOffset, source, sourceOffset, bytes, pe, true);
    }

    @Override
    public void putNbi(Region dest, long destOffset, Memory source, long sourceOffset, long bytes, int pe) {
        put(dest, destOffset, source, sourceOffset, bytes, pe, false);
    }

    private void get(
            Memory dest, long destOffset, Region source, long sourceOffset, long bytes, int pe, boolean isBlocking) {
        if (hasNativePuts || bytes <= MAX_NATIVE_GET_BYTES) {
            nic.get(dest, destOffset, source, sourceOffset, bytes, pe, isBlocking);
        } else {
            cpu.get(dest, destOffset, source, sourceOffset, bytes, pe, isBlocking);
        }
    }

    @Override
    public void get(Memory dest, long destOffset, Region source, long sourceOffset, long bytes, int pe) {
        get(dest, destOffset, source, sourceOffset, bytes, pe, true);
    }

    @Override
    public void getNbi(Memory dest, long destOffset, Region source, long sourceOffset, long bytes, int pe) {
        get(dest, destOffset, source, sourceOffset, bytes, pe, false);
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
        if (blockBytes > MAX_PACKED_BLOCK_BYTES) {
            Spml.super.putStrided(
                    dest, destOffset, destStride, source, sourceOffset, sourceStride, blockBytes, blocks, pe);
        } else if (blockBytes * blocks != 0) {
            cpu.putStrided(
                    dest,
                    destOffset,
                    source,
                    sourceOffset,
                    new Blocks(destStride, sourceStride, blockBytes, blocks),
                    pe);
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
        if (blockBytes > MAX_PACKED_BLOCK_BYTES) {
            Spml.super.getStrided(
                    dest, destOffset, destStride, source, sourceOffset, sourceStride, blockBytes, blocks, pe);
        } else if (blockBytes * blocks != 0) {
            cpu.getStrided(
                    dest,
                    destOffset,
                    source,
                    sourceOffset,
                    new Blocks(sourceStride, destStride, blockBytes, blocks),
                    pe);
        }
    }

    @Override
    public void peek(Memory dest, long destOffset, Region source, long sourceOffset, long bytes, int pe) {
        cpu.get(dest, destOffset, source, sourceOffset, bytes, pe, true);
    }

    private void putSignal(
            Region dest,
            long destOffset,
            Memory source,
            long sourceOffset,
            long bytes,
            Atomic signal,
            boolean isBlocking) {
        if (bytes != 0) {
            if (!hasNativePuts || (!hasNativeAtomics.getAsBoolean() && bytes <= MAX_CPU_SIGNALLED_BYTES)) {
                cpu.put(dest, destOffset, source, sourceOffset, bytes, signal, signal.pe, isBlocking);
                return;
            }
            nic.put(dest, destOffset, source, sourceOffset, bytes, signal.pe, isBlocking);
            queue.fence(signal.pe);
        }
        atomics().submit(signal, isBlocking);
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
        putSignal(
                dest,
                destOffset,
                source,
                sourceOffset,
                bytes,
                new Atomic(op, signal, signalOffset, Long.BYTES, value, 0, pe),
                true);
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
        putSignal(
                dest,
                destOffset,
                source,
                sourceOffset,
                bytes,
                new Atomic(op, signal, signalOffset, Long.BYTES, value, 0, pe),
                false);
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
        long ahead = bytes > BufferPool.MAX_DATA ? bytes : 0;
        if (ahead != 0) {
            put(dest, destOffset, source, sourceOffset, ahead, pe);
            queue.fence(pe);
        }
        cpu.post(dest, destOffset, source, sourceOffset, bytes - ahead, flagOffset, flag, pe);
    }

    @Override
    public long fetchAtomic(AtomicOp op, Region dest, long offset, int width, long operand, long expected, int pe) {
        return new Atomic(op, dest, offset, width, operand, expected, pe).fetch(atomics());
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
        LocalSide side = LocalSide.of(result, false);
        new Atomic(op, dest, offset, width, operand, expected, pe)
                .fetchInto(side.segment().asSlice(resultOffset, width), atomics(), side.waits());
    }

    @Override
    public void postAtomic(AtomicOp op, Region dest, long offset, int width, long operand, int pe) {
        // It waits for the start. Behind a fence, it would else be left to the progress thread, which may be napping.
        atomics().submit(new Atomic(op, dest, offset, width, operand, 0, pe), true);
    }

    @Override
    public void fence() {
        queue.fence();
    }

    @Override
    public void quiet() {
        queue.quiet();
    }

    @Override
    public int progress() {
        return queue.progress();
    }

    @Override
    public @Nullable MemorySegment mapped(Region region, int pe) {
        return pe == myPe ? region.segment() : null;
    }

    @Override
    public void close() {
        queue.close();
    }
}
