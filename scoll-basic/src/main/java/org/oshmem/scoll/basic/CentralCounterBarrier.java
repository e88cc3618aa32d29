package org.oshmem.scoll.basic;

import org.oshmem.spi.AlgorithmContext;
import org.oshmem.spi.Call;

/** Every member adds to one counter on member 0, which then releases each. Two steps, with n - 1 messages in each. */
final class CentralCounterBarrier extends Links {
    CentralCounterBarrier(AlgorithmContext context) {
        super(context);
    }

    @Override
    public void run(Call call) {
        if (me == 0) {
            awaitCountOfOthers();
            signalOthers();
        } else {
            countIn(0);
            await(0);
        }
    }
}
