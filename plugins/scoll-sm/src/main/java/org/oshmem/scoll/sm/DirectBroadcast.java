package org.oshmem.scoll.sm;

import org.oshmem.spi.AlgorithmContext;
import org.oshmem.spi.Call;

/** Large broadcast with one copy: members read the root's source. */
final class DirectBroadcast extends DirectAlgorithm {
    DirectBroadcast(AlgorithmContext context) {
        super(context);
    }

    @Override
    void accessPeers(Call call) {
        if (me != call.root() || call.rootCopies()) {
            fetch(call, 0, call.root(), 0, call.bytes(), call.bytes());
        }
    }
}
