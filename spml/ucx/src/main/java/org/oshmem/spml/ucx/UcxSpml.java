package org.oshmem.spml.ucx;

import java.lang.foreign.MemorySegment;
import org.jspecify.annotations.Nullable;
import org.oshmem.spi.AtomicOp;
import org.oshmem.spi.Memory;
import org.oshmem.spi.Region;
import org.oshmem.spi.Spml;

/**
 * One context's operations on host memory. It gives each to {@link NicOperations} or {@link CpuOperations}, and makes
 * fence and quiet hold across both.
 */
final class UcxSpml implements Spml {
    /** Without RDMA, UCX answers a larger get in many small pieces, so an active message is faster. */
    private static final long MAX_NATIVE_GET_BYTES = 8192;

    /** Strided blocks up to this size are packed into active messages. Larger ones are sent one by one. */
    private static final long MAX_PACKED_BLOCK_BYTES = BufferPool.MAX_DATA / 8;

    private final UcxTransport transport;
    private final int myPe;
    private final NicOperations nic;
    private final CpuOperations cpu;
    private final Spml puts;

    UcxSpml(WorkerLease lease, int myPe) {
        this.transport = lease.transport;
        this.myPe = myPe;
        this.nic = new NicOperations(lease);
        this.cpu = new CpuOperations(lease);
        this.puts = transport.hasNativePuts() ? nic : cpu;
    }

    private CpuOperations cpuAfterFence() {
        nic.quietIfFenced();
        return cpu;
    }

    private Spml atomics() {
        return transport.hasNativeAtomics() ? nic : cpuAfterFence();
    }

    @Override
    public void put(Region dest, long destOffset, Memory source, long sourceOffset, long bytes, int pe) {
        puts.put(dest, destOffset, source, sourceOffset, bytes, pe);
    }

    @Override
    public void putNbi(Region dest, long destOffset, Memory source, long sourceOffset, long bytes, int pe) {
        puts.putNbi(dest, destOffset, source, sourceOffset, bytes, pe);
    }

    @Override
    public void get(Memory dest, long destOffset, Region source, long sourceOffset, long bytes, int pe) {
        (dest instanceof Region && bytes > MAX_NATIVE_GET_BYTES ? puts : nic)
                .get(dest, destOffset, source, sourceOffset, bytes, pe);
    }

    @Override
    public void getNbi(Memory dest, long destOffset, Region source, long sourceOffset, long bytes, int pe) {
        nic.getNbi(dest, destOffset, source, sourceOffset, bytes, pe);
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
        } else {
            cpuAfterFence()
                    .putStrided(
                            dest, destOffset, destStride, source, sourceOffset, sourceStride, blockBytes, blocks, pe);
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
        } else {
            cpu.getStrided(dest, destOffset, destStride, source, sourceOffset, sourceStride, blockBytes, blocks, pe);
        }
    }

    @Override
    public void peek(Memory dest, long destOffset, Region source, long sourceOffset, long bytes, int pe) {
        cpu.getStrided(dest, destOffset, bytes, source, sourceOffset, bytes, bytes, 1, pe);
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
            nic.quiet();
        }
        cpu.post(dest, destOffset, source, sourceOffset, bytes - ahead, flagOffset, flag, pe);
    }

    @Override
    public long fetchAtomic(AtomicOp op, Region dest, long offset, int width, long operand, long expected, int pe) {
        return atomics().fetchAtomic(op, dest, offset, width, operand, expected, pe);
    }

    @Override
    public void postAtomic(AtomicOp op, Region dest, long offset, int width, long operand, int pe) {
        atomics().postAtomic(op, dest, offset, width, operand, pe);
    }

    @Override
    public void fence() {
        if (puts == nic && cpu.isQuiet()) {
            nic.fence();
        } else if (puts == nic) {
            quiet();
        }
    }

    @Override
    public void quiet() {
        nic.quiet();
        cpu.quiet();
    }

    @Override
    public int progress() {
        return nic.progress();
    }

    @Override
    public @Nullable MemorySegment mapped(Region region, int pe) {
        return pe == myPe ? region.segment() : null;
    }

    @Override
    public void close() {
        nic.close();
    }
}
