package org.oshmem.scoll.sm;

import org.oshmem.spi.Algorithm;
import org.oshmem.spi.AlgorithmContext;
import org.oshmem.spi.Call;
import org.oshmem.spi.Segments;
import org.oshmem.spi.Spml;

/**
 * All-to-all of unequal blocks with one copy: each member reads its blocks straight from the others' sources. The exchange
 * of the counts has shown that those are ready, so one barrier is enough. Peers cannot read other spans, which go as messages.
 */
final class DirectAlltoallv implements Algorithm {
    private final FlagBarrier done;
    private final Spml spml;
    private final int me;
    private final int n;

    DirectAlltoallv(AlgorithmContext context) {
        this.done = new FlagBarrier(context);
        this.spml = context.spml();
        this.me = context.group().myPe();
        this.n = context.group().nPes();
    }

    @Override
    public void run(Call call) {
        if (!call.isSymmetric()) {
            call.blocks().exchangeAll();
            return;
        }
        for (int peer = Peers.next(me, n); peer != me; peer = Peers.next(peer, n)) {
            fetch(call, peer);
        }
        done.arrive(call);
        fetch(call, me);
        done.await();
    }

    private void fetch(Call call, int peer) {
        long to = call.blockStart(peer);
        Segments.copy(
                call.localDest(),
                to,
                Peers.of(spml, call.source(), peer),
                call.sourceOffset() + call.blocks().startInSourceOf(peer),
                call.blockStart(peer + 1) - to);
    }
}
