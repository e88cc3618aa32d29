package org.oshmem.scoll.basic;

import org.oshmem.spi.AlgorithmContext;
import org.oshmem.spi.Call;

/** Partners swap all that they have, which doubles each round. Members past a power of two join through a partner. */
final class RecursiveDoublingCollect extends Collect {
    RecursiveDoublingCollect(AlgorithmContext context) {
        super(context);
    }

    @Override
    void exchangeBlocks(Call call) {
        if (me >= powerOfTwo) {
            signalAndAwait(me - powerOfTwo);
            fetchAllBut(call, me - powerOfTwo, me, me + 1);
            signal(me - powerOfTwo);
            return;
        }
        if (me + powerOfTwo < n) {
            await(me + powerOfTwo);
            fetch(call, me + powerOfTwo, me + powerOfTwo, me + powerOfTwo + 1);
        }
        for (int bit = 1; bit < powerOfTwo; bit *= 2) {
            int partner = me ^ bit;
            int first = partner & -bit;
            signalAndAwait(partner);
            fetch(call, partner, first, first + bit);
            fetch(call, partner, powerOfTwo + first, powerOfTwo + first + bit);
            signal(partner);
        }
        if (me + powerOfTwo < n) {
            signalAndAwait(me + powerOfTwo);
        }
        for (int bit = 1; bit < powerOfTwo; bit *= 2) {
            await(me ^ bit);
        }
    }
}
