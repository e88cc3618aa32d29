package org.oshmem.spml.cuda;

import org.oshmem.spi.Backing;
import org.oshmem.spi.Gpu;
import org.oshmem.spi.Job;
import org.oshmem.spi.Region;
import org.oshmem.spi.Spml;
import org.oshmem.spi.Transport;

/** Device regions of the PEs on one host. */
final class CudaTransport implements Transport {
    private final Job job;
    private final CudaGpu gpu;

    CudaTransport(Job job, CudaGpu gpu) {
        this.job = job;
        this.gpu = gpu;
    }

    @Override
    public boolean reaches(int pe) {
        return job.sharesHost(pe);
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
