package org.oshmem.scoll.sm;

import org.oshmem.spi.Accumulator;
import org.oshmem.spi.AlgorithmContext;
import org.oshmem.spi.Call;
import org.oshmem.spi.Segments;

/** Large scans. Each member runs through all the sources for one share, and writes every member's result for it. */
final class DirectScan extends Direct {
    private final boolean inclusive;

    DirectScan(AlgorithmContext context, boolean inclusive) {
        super(context);
        this.inclusive = inclusive;
    }

    @Override
    void withPeers(Call call) {
        Accumulator sum = call.accumulator();
        int width = call.type().bytes();
        long block = (long) Accumulator.BLOCK * width;
        long end = share(call, me + 1);
        for (long at = share(call, me); at < end; at += block) {
            int bytes = (int) Math.min(block, end - at);
            long from = call.sourceOffset() + at;
            long to = call.destOffset() + at;
            sum.start(source(call, 0), from, bytes / width);
            if (inclusive) {
                sum.store(dest(call, 0), to);
            } else {
                Segments.zero(dest(call, 0), to, bytes);
            }
            for (int peer = 1; peer < n; peer++) {
                sum.load(source(call, peer), from); // before the store, which may be to the same place
                if (!inclusive) {
                    sum.store(dest(call, peer), to);
                }
                sum.merge();
                if (inclusive) {
                    sum.store(dest(call, peer), to);
                }
            }
        }
    }
}
