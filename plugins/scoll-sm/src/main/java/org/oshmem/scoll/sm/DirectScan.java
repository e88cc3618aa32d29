package org.oshmem.scoll.sm;

import org.oshmem.spi.Accumulator;
import org.oshmem.spi.AlgorithmContext;
import org.oshmem.spi.Call;
import org.oshmem.spi.Segments;

/**
 * Large scans. Each member takes one share of the elements, scans it across all sources, and writes that share of every
 * member's result.
 */
final class DirectScan extends DirectAlgorithm {
    private final boolean inclusive;

    DirectScan(AlgorithmContext context, boolean inclusive) {
        super(context);
        this.inclusive = inclusive;
    }

    @Override
    void accessPeers(Call call) {
        Accumulator sum = call.accumulator();
        int width = call.type().bytes();
        long block = (long) Accumulator.BLOCK * width;
        long end = shareStart(call, me + 1);
        for (long at = shareStart(call, me); at < end; at += block) {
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
                sum.load(source(call, peer), from); // load before the store, since dest may be the same array as source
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
