package org.oshmem.scoll.basic;

import org.oshmem.spi.AlgorithmContext;
import org.oshmem.spi.Call;

/**
 * Tournament barrier (Hensgen, Finkel and Manber, 1988): arrivals travel up a binomial tree, and the release travels
 * back down.
 */
final class TournamentBarrier extends SignallingAlgorithm {
    TournamentBarrier(AlgorithmContext context) {
        super(context);
    }

    @Override
    public void run(Call call) {
        for (int d = 1; d < span(me) && me + d < n; d *= 2) {
            await(me + d);
        }
        if (me != 0) {
            signalAndAwait(me - span(me));
        }
        for (int d = span(me) / 2; d > 0; d /= 2) {
            if (me + d < n) {
                signal(me + d);
            }
        }
    }
}
