package org.oshmem.scoll.basic;

import org.oshmem.spi.AlgorithmContext;
import org.oshmem.spi.Call;

/** Every member reads the root's source, and then increments a counter on the root to say that it has finished. */
final class CentralBroadcast extends SignallingAlgorithm {
    CentralBroadcast(AlgorithmContext context) {
        super(context);
    }

    @Override
    public void run(Call call) {
        int root = call.root();
        if (me == root) {
            signalOthers();
        } else {
            await(root);
        }
        if (me != root || call.rootCopies()) {
            spml.get(call.dest(), call.destOffset(), call.source(), call.sourceOffset(), call.bytes(), root);
        }
        if (me == root) {
            awaitSharedCounter();
        } else {
            incrementSharedCounter(root);
        }
    }
}
