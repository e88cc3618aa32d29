package org.oshmem.scoll.basic;

import org.oshmem.spi.AlgorithmContext;
import org.oshmem.spi.Call;

/** Partners swap all that they have, which doubles each round. Members past a power of two join through a partner. */
final class RecursiveDoublingCollect extends Collect {
    RecursiveDoublingCollect(AlgorithmContext context) {
        super(context);
    }

    @Override
    void spread(Call call) {
        if (me >= core) {
            meet(me - core);
            fetchAllBut(call, me - core, me, me + 1);
            signal(me - core);
            return;
        }
        if (me + core < n) {
            await(me + core);
            fetch(call, me + core, me + core, me + core + 1);
        }
        for (int bit = 1; bit < core; bit *= 2) {
            int partner = me ^ bit;
            int first = partner & -bit;
            meet(partner);
            fetch(call, partner, first, first + bit);
            fetch(call, partner, core + first, core + first + bit);
            signal(partner);
        }
        if (me + core < n) {
            meet(me + core);
        }
        for (int bit = 1; bit < core; bit *= 2) {
            await(me ^ bit);
        }
    }
}
