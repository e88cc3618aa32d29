package org.oshmem.scoll.basic;

import org.oshmem.spi.AlgorithmContext;
import org.oshmem.spi.Call;

/**
 * In round k each member meets the one whose number differs in bit k. With 7 members, 4, 5 and 6 first report to 0, 1
 * and 2, the four meet in two rounds, and the three are then released.
 */
final class RecursiveDoublingBarrier extends Links {
    RecursiveDoublingBarrier(AlgorithmContext context) {
        super(context);
    }

    @Override
    public void run(Call call) {
        if (me >= core) {
            meet(me - core);
            return;
        }
        if (me + core < n) {
            await(me + core);
        }
        for (int bit = 1; bit < core; bit *= 2) {
            meet(me ^ bit);
        }
        if (me + core < n) {
            signal(me + core);
        }
    }
}
