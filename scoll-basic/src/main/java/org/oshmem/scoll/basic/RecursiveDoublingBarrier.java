package org.oshmem.scoll.basic;

import org.oshmem.spi.AlgorithmContext;
import org.oshmem.spi.Call;

/**
 * In round k each member exchanges signals with the one whose number differs in bit k. With 7 members, 4, 5 and 6 first
 * signal 0, 1 and 2; members 0 to 3 then run two rounds, and finally release the other three.
 */
final class RecursiveDoublingBarrier extends SignallingAlgorithm {
    RecursiveDoublingBarrier(AlgorithmContext context) {
        super(context);
    }

    @Override
    public void run(Call call) {
        if (me >= powerOfTwo) {
            signalAndAwait(me - powerOfTwo);
            return;
        }
        if (me + powerOfTwo < n) {
            await(me + powerOfTwo);
        }
        for (int bit = 1; bit < powerOfTwo; bit *= 2) {
            signalAndAwait(me ^ bit);
        }
        if (me + powerOfTwo < n) {
            signal(me + powerOfTwo);
        }
    }
}
