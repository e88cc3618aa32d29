package org.oshmem.spml.cuda;

import java.lang.foreign.MemorySegment;
import java.util.Deque;
import java.util.concurrent.ConcurrentLinkedDeque;
import org.oshmem.spi.Gpu;
import org.oshmem.spi.GpuPort;
import org.oshmem.spml.cuda.driver.GpuDirect;
import org.oshmem.spml.cuda.memory.DevicePool;
import org.oshmem.spml.cuda.memory.PinnedMemory;
import org.oshmem.spml.cuda.stream.CudaStream;

/** The memory and streams that a transfer, or the runtime's relay, takes from this PE's GPU. Each has a port of its own. */
class CudaPort implements GpuPort {
    final CudaGpu gpu;
    private final GpuDirect direct;

    /** Nothing is freed before the PE closes, because the driver waits for all running kernels when it frees memory. */
    private final Deque<Runnable> cleanups = new ConcurrentLinkedDeque<>();

    CudaPort(CudaGpu gpu) {
        this.gpu = gpu;
        this.direct = new GpuDirect(gpu.context);
    }

    @Override
    public MemorySegment pinned(long bytes) {
        PinnedMemory memory = new PinnedMemory(gpu.context, bytes);
        cleanups.push(memory::close);
        return memory.segment.fill((byte) 0);
    }

    @Override
    public long allocate(long bytes) {
        DevicePool.Piece piece = gpu.allocateZeroed(bytes);
        cleanups.push(piece::close);
        return piece.address();
    }

    @Override
    public void write(long address, long... words) {
        gpu.copies.write(address, words);
    }

    @Override
    public long map(long address, long bytes, boolean isRegister) {
        return direct.map(address, bytes, isRegister);
    }

    @Override
    public void unmapAll() {
        direct.unmapAll();
    }

    @Override
    public boolean ordersIncomingWrites() {
        return direct.ordersIncomingWrites();
    }

    @Override
    public boolean ordersIncomingWritesForPeers() {
        return direct.ordersIncomingWritesForPeers();
    }

    @Override
    public String pciAddress() {
        return direct.pciAddress();
    }

    @Override
    public DmaBuf exportDmaBuf(long address, long bytes) {
        return direct.exportDmaBuf(address, bytes);
    }

    @Override
    public Gpu.Stream createStream() {
        CudaStream stream = (CudaStream) gpu.createStream();
        stream.neverWaitsForPeers();
        return stream;
    }

    final void onClose(Runnable cleanup) {
        cleanups.push(cleanup);
    }

    final void close() {
        direct.unmapAll();
        cleanups.forEach(Runnable::run);
    }
}
