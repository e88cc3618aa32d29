package org.oshmem.scoll.sm;

import org.oshmem.spi.Accumulator;
import org.oshmem.spi.AlgorithmContext;
import org.oshmem.spi.Call;
import org.oshmem.spi.Segments;

/**
 * Large reduce and reduce-scatter. Each member combines one share of all the sources, in member order. For a reduce it
 * then writes that share to every member's dest. No other member touches the share, so this works in place.
 */
final class DirectReduce extends DirectAlgorithm {
    /**
     * Up to this total size of all sources, it is faster for each member to reduce everything than to split the work.
     */
    private static final long MAX_UNSPLIT_BYTES = 4096;

    private final boolean scatters;

    DirectReduce(AlgorithmContext context, boolean scatters) {
        super(context);
        this.scatters = scatters;
    }

    @Override
    void accessPeers(Call call) {
        Accumulator sum = call.accumulator();
        int width = call.type().bytes();
        long block = (long) Accumulator.BLOCK * width;
        long from = call.sourceOffset() + (scatters ? me * call.bytes() : 0);
        boolean inPlace = call.isInPlace();
        boolean splitsWork = !scatters && (inPlace || call.bytes() > MAX_UNSPLIT_BYTES / n);
        // Starting from two sources at once saves a copy, but makes a reduce-scatter slower.
        int initialSources = n == 1 || scatters ? 1 : 2;
        long end = splitsWork ? shareStart(call, me + 1) : call.bytes();
        for (long at = splitsWork ? shareStart(call, me) : 0; at < end; at += block) {
            int bytes = (int) Math.min(block, end - at);
            if (initialSources == 1) {
                sum.start(source(call, 0), from + at, bytes / width);
            } else {
                sum.start(source(call, 0), source(call, 1), from + at, bytes / width);
            }
            for (int peer = initialSources; peer < n; peer++) {
                sum.load(source(call, peer), from + at);
                sum.merge();
            }
            long to = call.destOffset() + at;
            sum.store(dest(call, me), to);
            for (int peer = Peers.next(me, n); splitsWork && peer != me; peer = Peers.next(peer, n)) {
                Segments.copy(dest(call, peer), to, dest(call, me), to, bytes);
            }
        }
    }
}
