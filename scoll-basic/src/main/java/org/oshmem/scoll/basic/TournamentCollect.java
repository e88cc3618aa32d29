package org.oshmem.scoll.basic;

import org.oshmem.spi.AlgorithmContext;
import org.oshmem.spi.Call;

/** Blocks are gathered up a binomial tree, and the whole is passed down it. */
final class TournamentCollect extends Collect {
    TournamentCollect(AlgorithmContext context) {
        super(context);
    }

    @Override
    void exchangeBlocks(Call call) {
        for (int d = 1; d < span(me) && me + d < n; d *= 2) {
            await(me + d);
            fetch(call, me + d, me + d, me + 2 * d);
        }
        if (me != 0) {
            int parent = me - span(me);
            signalAndAwait(parent);
            fetchAllBut(call, parent, me, me + span(me));
            signal(parent);
        }
        for (int d = span(me) / 2; d > 0; d /= 2) {
            if (me + d < n) {
                signalAndAwait(me + d);
            }
        }
    }
}
