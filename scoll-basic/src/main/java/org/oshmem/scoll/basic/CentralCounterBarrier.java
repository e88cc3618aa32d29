package org.oshmem.scoll.basic;

import org.oshmem.spi.AlgorithmContext;
import org.oshmem.spi.Call;

/** Every member adds to one counter on member 0, which then releases each. Two steps, with n - 1 messages in each. */
final class CentralCounterBarrier extends SignallingAlgorithm {
    CentralCounterBarrier(AlgorithmContext context) {
        super(context);
    }

    @Override
    public void run(Call call) {
        if (me == 0) {
            awaitSharedCounter();
            signalOthers();
        } else {
            incrementSharedCounter(0);
            await(0);
        }
    }
}
