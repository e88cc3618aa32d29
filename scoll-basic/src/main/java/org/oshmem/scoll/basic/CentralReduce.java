package org.oshmem.scoll.basic;

import org.oshmem.spi.Accumulator;
import org.oshmem.spi.AlgorithmContext;

/**
 * Member 0 reads and combines everyone's data. The others read the result, and increment its counter when they have
 * finished.
 */
final class CentralReduce extends ChunkedReduce {
    CentralReduce(AlgorithmContext context) {
        super(context);
    }

    @Override
    void reduce(Accumulator sum, int count) {
        if (me != 0) {
            signalAndAwait(0);
            fetchResult(sum, 0, 0, count);
            incrementSharedCounter(0);
            return;
        }
        for (int peer = 1; peer < n; peer++) {
            awaitAndCombine(sum, peer, count);
        }
        signalOthers();
        awaitSharedCounter();
    }
}
