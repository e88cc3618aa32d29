package org.oshmem.scoll.device;

import org.oshmem.spi.Algorithm;
import org.oshmem.spi.AlgorithmContext;
import org.oshmem.spi.Call;

/** The host's half of {@code direct_alltoall} in {@code alltoall.cuh}: it cuts the tiles and makes one launch or two. */
final class DirectAlltoall implements Algorithm {
    static final long SCRATCH_WORDS = 2 * AlltoallKernel.MAX_PES + 17;

    private static final int OWN = 1;
    private static final int PEERS = 2;
    private static final int THREADS = 512;

    /** Two accesses of 16 bytes for each thread. Both more and fewer were slower. */
    private static final int TILE_BYTES = 2 * 16 * THREADS;

    private final AlltoallKernel kernel;
    private final int nPes;
    private final int maxWaitingBlocks;

    DirectAlltoall(AlgorithmContext context) {
        this.kernel = new AlltoallKernel(context, "alltoall_direct");
        this.nPes = context.group().nPes();
        this.maxWaitingBlocks = nPes == 1 ? Integer.MAX_VALUE : kernel.blocksPerPe(THREADS);
    }

    @Override
    public void run(Call call) {
        int tiles = Math.toIntExact(Math.max(1, Math.ceilDiv(call.bytes(), TILE_BYTES)));
        kernel.set(AlltoallKernel.CAPACITY, TILE_BYTES / call.type().bytes());
        kernel.set(AlltoallKernel.TILES, tiles);
        if (tiles <= maxWaitingBlocks / nPes) {
            launch(call, OWN | PEERS, tiles * nPes);
        } else {
            launch(call, OWN, tiles);
            launch(call, PEERS, tiles * (nPes - 1));
        }
    }

    private void launch(Call call, int part, int blocks) {
        kernel.set(AlltoallKernel.PART, part);
        kernel.launch(call, blocks, THREADS);
    }
}
