package org.oshmem.scoll.sm;

import org.oshmem.spi.Algorithm;
import org.oshmem.spi.AlgorithmContext;
import org.oshmem.spi.Call;
import org.oshmem.spi.Segments;
import org.oshmem.spi.Spml;

/**
 * Large all-to-all with one copy: once every member is ready, each reads its blocks straight from the others' sources.
 * It copies its own block while the second barrier, which frees the sources, is on its way.
 */
final class DirectAlltoall implements Algorithm {
    private final FlagBarrier barrier;
    private final Spml spml;
    private final int me;
    private final int n;

    DirectAlltoall(AlgorithmContext context) {
        this.barrier = new FlagBarrier(context);
        this.spml = context.spml();
        this.me = context.group().myPe();
        this.n = context.group().nPes();
    }

    @Override
    public void run(Call call) {
        barrier.run(call);
        for (int peer = Peers.next(me, n); peer != me; peer = Peers.next(peer, n)) {
            fetch(call, peer);
        }
        barrier.arrive(call);
        fetch(call, me);
        barrier.await();
    }

    private void fetch(Call call, int peer) {
        long count = call.count();
        Segments.copyStrided(
                Peers.of(spml, call.dest(), me),
                call.destOffset() + peer * count * call.destStride(),
                call.destStride(),
                Peers.of(spml, call.source(), peer),
                call.sourceOffset() + me * count * call.sourceStride(),
                call.sourceStride(),
                call.type().bytes(),
                count);
    }
}
