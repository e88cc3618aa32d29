package org.oshmem.scoll.basic;

import org.oshmem.spi.Accumulator;
import org.oshmem.spi.AlgorithmContext;

/**
 * Rabenseifner's reduction (2004): partners halve the range that each reduces, round by round, then double it again to
 * share the results. It moves as little as the ring, in 2 log2 n steps.
 */
final class RabenseifnerReduce extends ChunkedReduce {
    RabenseifnerReduce(AlgorithmContext context) {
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
        for (int bit = core / 2; bit > 0; bit /= 2) {
            int from = boundary(count, me & -bit, core);
            int to = boundary(count, (me & -bit) + bit, core);
            meet(me ^ bit);
            fetch(sum, me ^ bit, from, to);
            combine(sum, me ^ bit, from, to);
        }
        for (int bit = 1; bit < core; bit *= 2) {
            int partner = me ^ bit;
            meet(partner);
            adopt(sum, partner, boundary(count, partner & -bit, core), boundary(count, (partner & -bit) + bit, core));
            signal(partner);
        }
        for (int bit = 1; bit < core; bit *= 2) {
            await(me ^ bit);
        }
        if (me + core < n) {
            meet(me + core);
        }
    }
}
