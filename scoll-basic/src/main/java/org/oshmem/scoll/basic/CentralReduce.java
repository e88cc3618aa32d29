package org.oshmem.scoll.basic;

import org.oshmem.spi.Accumulator;
import org.oshmem.spi.AlgorithmContext;

/** Member 0 reads and combines everyone's data; everyone reads the result, and counts itself done there. */
final class CentralReduce extends ChunkedReduce {
    CentralReduce(AlgorithmContext context) {
        super(context);
    }

    @Override
    void reduce(Accumulator sum, int count) {
        if (me != 0) {
            meet(0);
            adopt(sum, 0, 0, count);
            countIn(0);
            return;
        }
        for (int peer = 1; peer < n; peer++) {
            absorb(sum, peer, count);
        }
        signalOthers();
        awaitCountOfOthers();
    }
}
