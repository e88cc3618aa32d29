package org.oshmem.scoll.basic;

import org.oshmem.spi.Accumulator;
import org.oshmem.spi.AlgorithmContext;

/**
 * Rabenseifner's reduction (2004): a reduce-scatter by recursive halving, then an all-gather by recursive doubling. It
 * moves as little data as the ring, in only 2 log2 n steps.
 */
final class RabenseifnerReduce extends ChunkedReduce {
    RabenseifnerReduce(AlgorithmContext context) {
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
        for (int bit = powerOfTwo / 2; bit > 0; bit /= 2) {
            int from = boundary(count, me & -bit, powerOfTwo);
            int to = boundary(count, (me & -bit) + bit, powerOfTwo);
            signalAndAwait(me ^ bit);
            fetch(sum, me ^ bit, from, to);
            combine(sum, me ^ bit, from, to);
        }
        for (int bit = 1; bit < powerOfTwo; bit *= 2) {
            int partner = me ^ bit;
            signalAndAwait(partner);
            fetchResult(
                    sum,
                    partner,
                    boundary(count, partner & -bit, powerOfTwo),
                    boundary(count, (partner & -bit) + bit, powerOfTwo));
            signal(partner);
        }
        for (int bit = 1; bit < powerOfTwo; bit *= 2) {
            await(me ^ bit);
        }
        if (me + powerOfTwo < n) {
            signalAndAwait(me + powerOfTwo);
        }
    }
}
