package org.oshmem.scoll.basic;

import org.oshmem.spi.Algorithm;
import org.oshmem.spi.AlgorithmContext;
import org.oshmem.spi.Call;
import org.oshmem.spi.Group;
import org.oshmem.spi.Spml;

/**
 * Open MPI's basic all-to-all, strided or not: a put to each peer, starting with itself so that the PEs do not all aim
 * at one target, then quiet and a barrier.
 *
 * <p>It differs in two ways. A barrier comes first, so that no dest is written before its owner has entered. And a
 * strided block is one strided put, not a put for each element.
 */
final class LinearAlltoall implements Algorithm {
    private final Group group;
    private final Spml spml;
    private final DisseminationBarrier barrier;

    LinearAlltoall(AlgorithmContext context) {
        this.group = context.group();
        this.spml = context.spml();
        this.barrier = new DisseminationBarrier(context);
    }

    @Override
    public void run(Call call) {
        int me = group.myPe();
        long count = call.count();
        barrier.run(call);
        for (int step = 0; step < group.nPes(); step++) {
            int peer = (me + step) % group.nPes();
            spml.putStrided(
                    call.dest(),
                    call.destOffset() + me * count * call.destStride(),
                    call.destStride(),
                    call.source(),
                    call.sourceOffset() + peer * count * call.sourceStride(),
                    call.sourceStride(),
                    call.type().bytes(),
                    count,
                    peer);
        }
        spml.quiet();
        barrier.run(call);
    }
}
