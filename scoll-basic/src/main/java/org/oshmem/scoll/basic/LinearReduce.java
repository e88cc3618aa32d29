package org.oshmem.scoll.basic;

import org.oshmem.spi.Accumulator;
import org.oshmem.spi.AlgorithmContext;

/** Each member in turn sends its data to member 0, when asked; member 0 then sends each the result. */
final class LinearReduce extends ChunkedReduce {
    LinearReduce(AlgorithmContext context) {
        super(context);
    }

    @Override
    void reduce(Accumulator sum, int count) {
        if (me != 0) {
            await(0);
            send(sum, 0, count, false);
            await(0);
            return;
        }
        for (int peer = 1; peer < n; peer++) {
            signalAndAwait(peer);
            combine(sum, peer, 0, count);
        }
        for (int peer = 1; peer < n; peer++) {
            send(sum, peer, count, true);
        }
    }
}
