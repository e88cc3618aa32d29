package org.oshmem.scoll.basic;

import org.oshmem.spi.AlgorithmContext;
import org.oshmem.spi.Call;

/** Each member reads from its parent in a binomial tree: the data reach everyone in ceil(log2 n) steps. */
final class BinomialBroadcast extends SignallingAlgorithm {
    BinomialBroadcast(AlgorithmContext context) {
        super(context);
    }

    @Override
    public void run(Call call) {
        int relativeRank = (me - call.root() + n) % n;
        if (relativeRank != 0) {
            int parent = (me - span(relativeRank) + n) % n;
            boolean fromRoot = parent == call.root();
            await(parent);
            spml.get(
                    call.dest(),
                    call.destOffset(),
                    fromRoot ? call.source() : call.dest(),
                    fromRoot ? call.sourceOffset() : call.destOffset(),
                    call.bytes(),
                    parent);
            signal(parent);
        }
        for (int d = span(relativeRank) / 2; d > 0; d /= 2) {
            if (relativeRank + d < n) {
                signal((me + d) % n);
            }
        }
        if (relativeRank == 0 && call.rootCopies()) {
            spml.get(call.dest(), call.destOffset(), call.source(), call.sourceOffset(), call.bytes(), me);
        }
        for (int d = 1; d < span(relativeRank) && relativeRank + d < n; d *= 2) {
            await((me + d) % n);
        }
    }
}
