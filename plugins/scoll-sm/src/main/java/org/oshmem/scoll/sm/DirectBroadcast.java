package org.oshmem.scoll.sm;

import org.oshmem.spi.AlgorithmContext;
import org.oshmem.spi.Call;
import org.oshmem.spi.Segments;

/** Large broadcast with one copy: members read the root's source. */
final class DirectBroadcast extends DirectAlgorithm {
    DirectBroadcast(AlgorithmContext context) {
        super(context);
    }

    @Override
    void accessPeers(Call call) {
        if (me != call.root() || call.rootCopies()) {
            Segments.copy(
                    dest(call, me), call.destOffset(), source(call, call.root()), call.sourceOffset(), call.bytes());
        }
    }
}
