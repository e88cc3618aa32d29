package org.oshmem.scoll.basic;

import org.oshmem.spi.Accumulator;
import org.oshmem.spi.AlgorithmContext;

/** In round k each member combines with the one whose number differs in bit k: log2 n rounds, best for small data. */
final class RecursiveDoublingReduce extends ChunkedReduce {
    RecursiveDoublingReduce(AlgorithmContext context) {
        super(context);
    }

    @Override
    void reduce(Accumulator sum, int count) {
        if (me >= core) {
            delegate(sum, me - core, count);
            return;
        }
        if (me + core < n) {
            absorb(sum, me + core, count);
        }
        for (int bit = 1; bit < core; bit *= 2) {
            meet(me ^ bit);
            fetch(sum, me ^ bit, 0, count);
            meet(me ^ bit); // it has read what is about to change
            combine(sum, me ^ bit, 0, count);
        }
        if (me + core < n) {
            meet(me + core);
        }
    }
}
