package org.oshmem.scoll.basic;

import org.oshmem.spi.AlgorithmContext;
import org.oshmem.spi.Call;

/** Member 0 reads every block, and then the others read the complete result from it. */
final class CentralCollect extends Collect {
    CentralCollect(AlgorithmContext context) {
        super(context);
    }

    @Override
    void exchangeBlocks(Call call) {
        if (me != 0) {
            signalAndAwait(0);
            fetchAllBut(call, 0, me, me + 1);
            incrementSharedCounter(0);
            return;
        }
        for (int peer = 1; peer < n; peer++) {
            await(peer);
            fetch(call, peer, peer, peer + 1);
        }
        signalOthers();
        awaitSharedCounter();
    }
}
