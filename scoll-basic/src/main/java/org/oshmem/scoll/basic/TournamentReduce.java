package org.oshmem.scoll.basic;

import org.oshmem.spi.Accumulator;
import org.oshmem.spi.AlgorithmContext;

/** Winners read and combine their losers' data up a binomial tree, and losers read the result down it. */
final class TournamentReduce extends ChunkedReduce {
    TournamentReduce(AlgorithmContext context) {
        super(context);
    }

    @Override
    void reduce(Accumulator sum, int count) {
        for (int d = 1; d < span(me) && me + d < n; d *= 2) {
            absorb(sum, me + d, count);
        }
        if (me != 0) {
            delegate(sum, me - span(me), count);
        }
        for (int d = span(me) / 2; d > 0; d /= 2) {
            if (me + d < n) {
                meet(me + d);
            }
        }
    }
}
