package org.oshmem.scoll.device;

import org.oshmem.spi.Algorithm;
import org.oshmem.spi.AlgorithmContext;
import org.oshmem.spi.Call;
import org.oshmem.spi.Group;

/** The host's half of {@code direct_alltoall} in {@code alltoall.cuh}: it picks the grid. */
final class DirectAlltoall implements Algorithm {
    static final int WORDS_PER_BLOCK = 2 * AlltoallKernel.MAX_PES + 16;

    private static final int THREADS = 512;

    /** Bounds the scratch memory, which is sized before the GPU is known. */
    private static final int MAX_BLOCKS_OF_ALL_PES = 1024;

    /** Two accesses of 16 bytes for each thread: less does not pay for a block's flags. */
    private static final long MIN_SLICE_BYTES = 2 * 16 * THREADS;

    private final AlltoallKernel kernel;
    private final int maxBlocks;

    DirectAlltoall(AlgorithmContext context, int occupancy) {
        this.kernel = new AlltoallKernel(context, "alltoall_direct", 0);
        this.maxBlocks =
                Math.min(MAX_BLOCKS_OF_ALL_PES / context.group().nPes(), kernel.blocksPerPe(THREADS, occupancy));
    }

    static long scratchBytes(Group group) {
        return (long) (MAX_BLOCKS_OF_ALL_PES / group.nPes()) * WORDS_PER_BLOCK * Long.BYTES;
    }

    @Override
    public void run(Call call) {
        kernel.launch(call, Math.clamp(Math.ceilDiv(call.bytes(), MIN_SLICE_BYTES), 1, maxBlocks), THREADS);
    }
}
