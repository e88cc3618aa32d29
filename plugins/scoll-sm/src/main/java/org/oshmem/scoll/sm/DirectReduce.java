package org.oshmem.scoll.sm;

import org.oshmem.spi.Accumulator;
import org.oshmem.spi.AlgorithmContext;
import org.oshmem.spi.Call;
import org.oshmem.spi.Segments;

/**
 * Large reduce and reduce-scatter. Each member folds one share of all the sources, in the members' order. For a reduce
 * it then writes that share to every dest; nobody else touches the share, so this works in place.
 */
final class DirectReduce extends Direct {
    /** Up to so many bytes of all sources, folding everything costs less than writing to the others. */
    private static final long MAX_UNSHARED_BYTES = 4096;

    private final boolean scatters;

    DirectReduce(AlgorithmContext context, boolean scatters) {
        super(context);
        this.scatters = scatters;
    }

    @Override
    void withPeers(Call call) {
        Accumulator sum = call.accumulator();
        int width = call.type().bytes();
        long block = (long) Accumulator.BLOCK * width;
        long from = call.sourceOffset() + (scatters ? me * call.bytes() : 0);
        boolean inPlace = call.isInPlace();
        boolean shares = !scatters && (inPlace || call.bytes() > MAX_UNSHARED_BYTES / n);
        int together = n == 1 || scatters ? 1 : 2; // a reduce-scatter is a third faster with a copy of each source
        long end = shares ? share(call, me + 1) : call.bytes();
        for (long at = shares ? share(call, me) : 0; at < end; at += block) {
            int bytes = (int) Math.min(block, end - at);
            if (together == 1) {
                sum.start(source(call, 0), from + at, bytes / width);
            } else {
                sum.start(source(call, 0), source(call, 1), from + at, bytes / width);
            }
            for (int peer = together; peer < n; peer++) {
                sum.load(source(call, peer), from + at);
                sum.merge();
            }
            long to = call.destOffset() + at;
            sum.store(dest(call, me), to);
            for (int peer = Peers.next(me, n); shares && peer != me; peer = Peers.next(peer, n)) {
                Segments.copy(dest(call, peer), to, dest(call, me), to, bytes);
            }
        }
    }
}
