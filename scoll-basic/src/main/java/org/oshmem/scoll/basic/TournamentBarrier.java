package org.oshmem.scoll.basic;

import org.oshmem.spi.AlgorithmContext;
import org.oshmem.spi.Call;

/** Tournament barrier (Hensgen, Finkel and Manber, 1988): losers report up a binomial tree, and are woken down it. */
final class TournamentBarrier extends Links {
    TournamentBarrier(AlgorithmContext context) {
        super(context);
    }

    @Override
    public void run(Call call) {
        for (int d = 1; d < span(me) && me + d < n; d *= 2) {
            await(me + d);
        }
        if (me != 0) {
            meet(me - span(me));
        }
        for (int d = span(me) / 2; d > 0; d /= 2) {
            if (me + d < n) {
                signal(me + d);
            }
        }
    }
}
