package org.oshmem.scoll.device;

import org.oshmem.ShmemException;
import org.oshmem.spi.AlgorithmContext;
import org.oshmem.spi.Call;
import org.oshmem.spi.Spml;
import org.oshmem.spml.cuda.CudaGpu;
import org.oshmem.spml.cuda.Kernel;
import org.oshmem.spml.cuda.KernelSource;

/** Launches a kernel of {@code alltoall.cu}: it fills {@code struct Alltoall} from a call. */
final class AlltoallKernel {
    static final int MAX_PES = 32;

    // The fields' places in the struct.
    static final int ME = 0;
    static final int PES = 1;
    static final int ABORT_FLAG = 2;
    static final int CAPACITY = 3;
    static final int TILES = 4;
    static final int PART = 5;
    static final int SIGNATURE = 6;
    static final int WIDTH = 7;
    static final int COUNT = 8;
    static final int DEST = 9;
    static final int DEST_STRIDE = 10;
    static final int SOURCE_STRIDE = 11;
    static final int SOURCE = 12;
    static final int SCRATCH = SOURCE + MAX_PES;
    static final int FIELDS = SCRATCH + MAX_PES;

    private final Kernel kernel;
    private final Spml spml;
    private final int nPes;

    AlltoallKernel(AlgorithmContext context, String name) {
        if (!(context.gpu() instanceof CudaGpu gpu)) {
            throw new ShmemException("it needs the GPU of spml cuda");
        }
        this.kernel = gpu.kernel(source(), name, FIELDS);
        this.spml = context.spml();
        this.nPes = context.group().nPes();
        kernel.set(ME, context.group().myPe());
        kernel.set(PES, nPes);
        kernel.set(ABORT_FLAG, gpu.abortFlag());
        for (int pe = 0; pe < nPes; pe++) {
            kernel.set(SCRATCH + pe, spml.mappedAddress(context.scratch(), pe) + context.scratchOffset());
        }
    }

    static KernelSource source() {
        return KernelSource.read(name -> AlltoallKernel.class.getResourceAsStream(name), "alltoall.cu", "alltoall.cuh");
    }

    /** The most blocks of each PE that may wait for each other: all fit in half of the GPU, so other work goes on. */
    int blocksPerPe(int threads) {
        int resident = kernel.residentBlocks(threads);
        if (resident < nPes) {
            throw new ShmemException(
                    "the GPU holds " + resident + " of its blocks at once, too few for " + nPes + " PEs");
        }
        return Math.max(1, resident / 2 / nPes);
    }

    void set(int field, long value) {
        kernel.set(field, value);
    }

    void launch(Call call, int blocks, int threads) {
        kernel.set(SIGNATURE, call.signature());
        kernel.set(WIDTH, call.type().bytes());
        kernel.set(COUNT, call.count());
        kernel.set(DEST, call.dest().address() + call.destOffset());
        kernel.set(DEST_STRIDE, call.destStride());
        kernel.set(SOURCE_STRIDE, call.sourceStride());
        for (int pe = 0; pe < nPes; pe++) {
            kernel.set(SOURCE + pe, spml.mappedAddress(call.source(), pe) + call.sourceOffset());
        }
        kernel.launch(call.stream(), blocks, threads);
    }
}
