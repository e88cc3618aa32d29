package org.oshmem.spml.cuda;

import java.nio.ByteBuffer;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import org.oshmem.spi.Backing;
import org.oshmem.spi.Gpu;
import org.oshmem.spi.Job;
import org.oshmem.spi.Region;
import org.oshmem.spi.Spml;
import org.oshmem.spi.Transport;

/** Device regions of the PEs on one host that can map each other's GPU memory. */
final class CudaTransport implements Transport {
    private final Job job;
    private final CudaGpu gpu;

    CudaTransport(Job job, CudaGpu gpu) {
        this.job = job;
        this.gpu = gpu;
    }

    @Override
    public boolean reaches(int pe) {
        return gpu.peers.table.isOnThisHost(pe);
    }

    @Override
    public byte[] probe() {
        return gpu.peers.table.probe();
    }

    @Override
    public void tryProbe(byte[] probe) {
        gpu.peers.table.tryProbe(ByteBuffer.wrap(probe));
    }

    /**
     * The runtime passes on only the probes of this host. A PE of another host may use this GPU all the same, if that
     * host is a container or a pretence.
     */
    @Override
    public byte @Nullable [] address() {
        return IntStream.range(0, job.nPes()).allMatch(this::reaches) ? null : probe();
    }

    @Override
    public void connect(List<byte[]> addresses) {
        addresses.forEach(probe -> gpu.peers.table.meet(ByteBuffer.wrap(probe)));
    }

    @Override
    public Backing allocate(long bytes, long alignment) {
        return gpu.allocateZeroed(bytes);
    }

    @Override
    public byte[] export(Region region) {
        return gpu.peers.export(region);
    }

    @Override
    public void attach(Region region, int pe, byte[] handle) {
        gpu.peers.attach(region, pe, handle);
    }

    @Override
    public void detach(Region region) {
        gpu.detach(region);
    }

    @Override
    public Spml openContext() {
        return gpu.copies;
    }

    @Override
    public Gpu gpu() {
        return gpu;
    }

    @Override
    public void abort() {
        gpu.abort();
    }

    @Override
    public void close() {
        gpu.close();
    }
}
