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
        if (me >= powerOfTwo) {
            reduceThrough(sum, me - powerOfTwo, count);
            return;
        }
        if (me + powerOfTwo < n) {
            awaitAndCombine(sum, me + powerOfTwo, count);
        }
        for (int bit = 1; bit < powerOfTwo; bit *= 2) {
            signalAndAwait(me ^ bit);
            fetch(sum, me ^ bit, 0, count);
            signalAndAwait(me ^ bit); // wait until the partner has read the buffer that combine() overwrites
            combine(sum, me ^ bit, 0, count);
        }
        if (me + powerOfTwo < n) {
            signalAndAwait(me + powerOfTwo);
        }
    }
}
