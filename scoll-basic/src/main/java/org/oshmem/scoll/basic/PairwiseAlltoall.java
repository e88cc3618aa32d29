package org.oshmem.scoll.basic;

import org.oshmem.spi.AlgorithmContext;
import org.oshmem.spi.Call;

/** In step k each member reads from the one k behind it and is read by the one k ahead, so no member has two readers. */
final class PairwiseAlltoall extends SignallingAlgorithm {
    PairwiseAlltoall(AlgorithmContext context) {
        super(context);
    }

    @Override
    public void run(Call call) {
        fetch(call, me);
        for (int step = 1; step < n; step++) {
            int ahead = (me + step) % n;
            int behind = (me - step + n) % n;
            signal(ahead);
            await(behind);
            fetch(call, behind);
            signal(behind);
            await(ahead);
        }
    }

    private void fetch(Call call, int peer) {
        long count = call.count();
        spml.getStrided(
                call.dest(),
                call.destOffset() + peer * count * call.destStride(),
                call.destStride(),
                call.source(),
                call.sourceOffset() + me * count * call.sourceStride(),
                call.sourceStride(),
                call.type().bytes(),
                count,
                peer);
    }
}
