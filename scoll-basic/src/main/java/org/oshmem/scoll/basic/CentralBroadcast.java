package org.oshmem.scoll.basic;

import org.oshmem.spi.AlgorithmContext;
import org.oshmem.spi.Call;

/** Every member reads the root's source, and counts itself done on the root. */
final class CentralBroadcast extends Links {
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
            awaitCountOfOthers();
        } else {
            countIn(root);
        }
    }
}
