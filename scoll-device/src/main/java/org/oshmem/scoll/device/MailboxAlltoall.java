package org.oshmem.scoll.device;

import org.oshmem.spi.Algorithm;
import org.oshmem.spi.AlgorithmContext;
import org.oshmem.spi.Call;
import org.oshmem.spi.Group;

/** The host's half of {@code mailbox_alltoall} in {@code alltoall.cuh}: a block for each peer, a thread for each word. */
final class MailboxAlltoall implements Algorithm {
    private static final int WARP = 32;
    private static final int MAX_THREADS = 256;

    private final AlltoallKernel kernel;
    private final int blocks;

    MailboxAlltoall(AlgorithmContext context, long maxBytes) {
        this.kernel = new AlltoallKernel(context, "alltoall_mailbox");
        kernel.set(AlltoallKernel.CAPACITY, words(maxBytes));
        this.blocks = Math.min(context.group().nPes(), kernel.blocksPerPe(MAX_THREADS));
    }

    /** Each 64-bit word carries 4 bytes. An empty message still takes one, for its flag. */
    private static long words(long bytes) {
        return Math.max(1, Math.ceilDiv(bytes, Integer.BYTES));
    }

    static long scratchBytes(Group group, long maxBytes) {
        return (AlltoallKernel.MAX_PES + 2 * words(maxBytes) * group.nPes()) * Long.BYTES;
    }

    @Override
    public void run(Call call) {
        kernel.launch(call, blocks, (int) Math.min(MAX_THREADS, Math.ceilDiv(words(call.bytes()), WARP) * WARP));
    }
}
