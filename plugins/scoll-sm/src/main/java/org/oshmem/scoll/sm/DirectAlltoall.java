package org.oshmem.scoll.sm;

import org.oshmem.spi.AlgorithmContext;
import org.oshmem.spi.Call;
import org.oshmem.spi.Segments;

/** Large all-to-all with one copy: each member reads its blocks straight from the others' sources. */
final class DirectAlltoall extends DirectAlgorithm {
    DirectAlltoall(AlgorithmContext context) {
        super(context);
    }

    @Override
    void accessPeers(Call call) {
        for (int peer = Peers.next(me, n); peer != me; peer = Peers.next(peer, n)) {
            fetch(call, peer);
        }
    }

    @Override
    void finishLocally(Call call) {
        fetch(call, me);
    }

    private void fetch(Call call, int peer) {
        int width = call.type().bytes();
        if (call.destStride() == width && call.sourceStride() == width) {
            fetch(call, peer * call.bytes(), peer, me * call.bytes(), call.bytes(), n * call.bytes());
            return;
        }
        long count = call.count();
        Segments.copyStrided(
                dest(call, me),
                call.destOffset() + peer * count * call.destStride(),
                call.destStride(),
                source(call, peer),
                call.sourceOffset() + me * count * call.sourceStride(),
                call.sourceStride(),
                width,
                count);
    }
}
