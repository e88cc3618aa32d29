package org.oshmem.scoll.basic;

import org.oshmem.spi.Accumulator;
import org.oshmem.spi.AlgorithmContext;

/** {@link LinearReduce} on a binomial tree: children send when asked, and parents send the result back down. */
final class LogReduce extends ChunkedReduce {
    LogReduce(AlgorithmContext context) {
        super(context);
    }

    @Override
    void reduce(Accumulator sum, int count) {
        for (int d = 1; d < span(me) && me + d < n; d *= 2) {
            signalAndAwait(me + d);
            combine(sum, me + d, 0, count);
        }
        if (me != 0) {
            int parent = me - span(me);
            await(parent);
            send(sum, parent, count, false);
            await(parent);
        }
        for (int d = span(me) / 2; d > 0; d /= 2) {
            if (me + d < n) {
                send(sum, me + d, count, true);
            }
        }
    }
}
