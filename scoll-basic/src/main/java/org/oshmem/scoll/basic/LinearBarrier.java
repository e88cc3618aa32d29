package org.oshmem.scoll.basic;

import org.oshmem.spi.AlgorithmContext;
import org.oshmem.spi.Call;

/** Open MPI's "basic" barrier: member 0 takes a message from each member in turn, then answers each. */
final class LinearBarrier extends SignallingAlgorithm {
    LinearBarrier(AlgorithmContext context) {
        super(context);
    }

    @Override
    public void run(Call call) {
        if (me != 0) {
            signalAndAwait(0);
            return;
        }
        for (int peer = 1; peer < n; peer++) {
            await(peer);
        }
        signalOthers();
    }
}
