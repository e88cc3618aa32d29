package org.oshmem.spml.cuda;

import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.UUID;
import org.oshmem.ShmemException;
import org.oshmem.spi.Backing;
import org.oshmem.spi.Gpu;
import org.oshmem.spi.Job;
import org.oshmem.spi.Region;
import org.oshmem.spi.Spml;
import org.oshmem.spi.Transport;

/** Device regions of PEs on one GPU. Threads use each other's addresses; processes map each other by CUDA IPC. */
final class CudaTransport implements Transport {
    private final Job job;
    private final CudaContext context;
    private final CudaGpu gpu;
    private final HostTransfers transfers;

    /** Each PE's address of a region, by region id. Replaced whole, so that operations read it without a lock. */
    private volatile long[][] addresses = new long[0][];

    CudaTransport(Job job, CudaContext context, CudaGpu gpu) {
        this.job = job;
        this.context = context;
        this.gpu = gpu;
        try {
            this.transfers = new HostTransfers(context, (CudaStream) gpu.defaultStream(), job.waiter(), this);
        } catch (ShmemException e) {
            gpu.close();
            throw e;
        }
    }

    @Override
    public boolean reaches(int pe) {
        return job.sharesHost(pe);
    }

    @Override
    public Backing allocate(long bytes, long alignment) {
        DeviceBacking backing = DeviceBacking.allocate(context, bytes);
        try {
            transfers.zero(backing);
        } catch (ShmemException e) {
            backing.close();
            throw e;
        }
        return backing;
    }

    @Override
    public byte[] export(Region region) {
        replace(region, new long[job.nPes()]);
        byte[] ipc = new byte[Driver.CU_IPC_HANDLE_SIZE];
        if (!job.isOneJvm()) {
            context.makeCurrent();
            Driver.check(Driver.cuIpcGetMemHandle(ipc, region.address()), "cuIpcGetMemHandle");
        }
        return ByteBuffer.allocate(2 * Long.BYTES + ipc.length)
                .putLong(context.uuid.getMostSignificantBits())
                .putLong(context.uuid.getLeastSignificantBits())
                .put(ipc)
                .array();
    }

    @Override
    public void attach(Region region, int pe, byte[] handle) {
        Backing inThisJvm = pe == job.myPe() ? region.backing() : region.backingOf(pe);
        addresses[region.id()][pe] = inThisJvm != null ? inThisJvm.address() : open(pe, ByteBuffer.wrap(handle));
    }

    private long open(int pe, ByteBuffer handle) {
        if (!new UUID(handle.getLong(), handle.getLong()).equals(context.uuid)) {
            throw new ShmemException("PE " + pe + " uses another GPU, but all PEs must share one");
        }
        Driver.IpcHandle ipc = new Driver.IpcHandle();
        handle.get(ipc.reserved);
        long[] address = new long[1];
        context.makeCurrent();
        Driver.check(
                Driver.cuIpcOpenMemHandle_v2(address, ipc, Driver.CU_IPC_MEM_LAZY_ENABLE_PEER_ACCESS),
                "cuIpcOpenMemHandle");
        return address[0];
    }

    @Override
    public void detach(Region region) {
        long[] parts = replace(region, new long[0]);
        for (int pe = 0; pe < parts.length; pe++) {
            if (!job.isOneJvm() && pe != job.myPe() && parts[pe] != 0) {
                context.makeCurrent();
                Driver.check(Driver.cuIpcCloseMemHandle(parts[pe]), "cuIpcCloseMemHandle");
            }
        }
    }

    private synchronized long[] replace(Region region, long[] parts) {
        long[][] copy = Arrays.copyOf(addresses, Math.max(addresses.length, region.id() + 1));
        Arrays.fill(copy, addresses.length, copy.length, new long[0]);
        long[] old = copy[region.id()];
        copy[region.id()] = parts;
        addresses = copy;
        return old;
    }

    long address(Region region, int pe) {
        long[] parts = addresses[region.id()];
        if (parts.length == 0) {
            throw new IllegalStateException("the GPU memory of PE " + pe + " is no longer attached");
        }
        return parts[pe];
    }

    @Override
    public Spml openContext() {
        return transfers;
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
        try {
            transfers.release();
        } finally {
            gpu.close();
        }
    }
}
