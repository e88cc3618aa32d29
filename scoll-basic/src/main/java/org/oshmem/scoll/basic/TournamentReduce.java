package org.oshmem.scoll.basic;

import org.oshmem.spi.Accumulator;
import org.oshmem.spi.AlgorithmContext;

/**
 * Going up a binomial tree, each parent reads and combines its children's data. Going down, each child reads the result
 * from its parent.
 */
final class TournamentReduce extends ChunkedReduce {
    TournamentReduce(AlgorithmContext context) {
        super(context);
    }

    @Override
    void reduce(Accumulator sum, int count) {
        for (int d = 1; d < span(me) && me + d < n; d *= 2) {
            awaitAndCombine(sum, me + d, count);
        }
        if (me != 0) {
            reduceThrough(sum, me - span(me), count);
        }
        for (int d = span(me) / 2; d > 0; d /= 2) {
            if (me + d < n) {
                signalAndAwait(me + d);
            }
        }
    }
}
