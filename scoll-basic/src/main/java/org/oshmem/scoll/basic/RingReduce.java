package org.oshmem.scoll.basic;

import org.oshmem.spi.Accumulator;
import org.oshmem.spi.AlgorithmContext;

/**
 * The data are cut into n parts. Each goes once round a ring to be reduced, and once more to be shared: 2(n - 1) steps,
 * in which a member moves about twice the data, however many members there are.
 */
final class RingReduce extends ChunkedReduce {
    RingReduce(AlgorithmContext context) {
        super(context);
    }

    @Override
    void reduce(Accumulator sum, int count) {
        int left = (me - 1 + n) % n;
        int right = (me + 1) % n;
        for (int step = 1; step <= 2 * (n - 1); step++) {
            int part = Math.floorMod(me - step, n);
            int from = boundary(count, part, n);
            int to = boundary(count, part + 1, n);
            signal(right);
            await(left);
            if (step < n) {
                fetch(sum, left, from, to);
                combine(sum, left, from, to);
            } else {
                // Safe to overwrite: a part is final only after the right neighbour has read this member's partial
                // result.
                fetchResult(sum, left, from, to);
            }
        }
        signal(left);
        await(right);
    }
}
