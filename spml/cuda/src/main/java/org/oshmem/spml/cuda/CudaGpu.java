package org.oshmem.spml.cuda;

import org.oshmem.ShmemException;
import org.oshmem.spi.Gpu;
import org.oshmem.spi.Segments;

/** One PE's use of the GPU: its streams, its kernels, and the flag that ends their waits. */
public final class CudaGpu implements Gpu {
    private final CudaContext context;
    private final KernelCache cache;
    private final long fill;
    private final long copyBlocks;
    private final CudaStream defaultStream;
    private final PinnedMemory abortFlag;

    CudaGpu(CudaContext context, KernelCache cache) {
        this.context = context;
        this.cache = cache;
        KernelSource memory = memoryKernels();
        this.fill = context.function(memory, "fill", cache);
        this.copyBlocks = context.function(memory, "copy_blocks", cache);
        this.defaultStream = new CudaStream(context, fill, copyBlocks);
        try {
            this.abortFlag = new PinnedMemory(context, Long.BYTES);
        } catch (ShmemException e) {
            defaultStream.close();
            throw e;
        }
        abortFlag.segment.fill((byte) 0);
    }

    static KernelSource memoryKernels() {
        return KernelSource.read(name -> CudaGpu.class.getResourceAsStream(name), "memory.cu");
    }

    /** Compiles if need be, and loads. Not while any PE's kernel waits for this PE: loading waits for kernels. */
    public Kernel kernel(KernelSource source, String name, int fields) {
        return new Kernel(context, context.function(source, name, cache), fields);
    }

    /** The address of a 64-bit word that turns non-zero when the job fails. Every spin in a kernel must watch it. */
    public long abortFlag() {
        return abortFlag.segment.address();
    }

    @Override
    public String name() {
        return context.name;
    }

    @Override
    public Gpu.Stream defaultStream() {
        return defaultStream;
    }

    @Override
    public Gpu.Stream createStream() {
        return new CudaStream(context, fill, copyBlocks);
    }

    synchronized void abort() {
        if (abortFlag.segment.scope().isAlive()) {
            Segments.setRelease(abortFlag.segment, 0, 1); // publishes nothing; kernels only poll it
        }
    }

    synchronized void close() {
        defaultStream.close();
        abortFlag.close();
    }
}
