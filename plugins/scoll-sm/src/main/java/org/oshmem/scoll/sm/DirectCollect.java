package org.oshmem.scoll.sm;

import org.oshmem.spi.AlgorithmContext;
import org.oshmem.spi.Call;

/** Large collect and fcollect with one copy: each member reads the others' sources. */
final class DirectCollect extends DirectAlgorithm {
    DirectCollect(AlgorithmContext context) {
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
        long start = call.blockStart(peer);
        fetch(call, start, peer, 0, call.blockStart(peer + 1) - start, call.blockStart(n));
    }
}
