package org.oshmem.scoll.basic;

import org.oshmem.spi.AlgorithmContext;
import org.oshmem.spi.Call;

/** What the collects share: each member puts its block in its own dest, and the rest is copying between dests. */
abstract class Collect extends Links {
    Collect(AlgorithmContext context) {
        super(context);
    }

    @Override
    public final void run(Call call) {
        spml.get(
                call.dest(),
                call.destOffset() + call.blockStart(me),
                call.source(),
                call.sourceOffset(),
                call.blockStart(me + 1) - call.blockStart(me),
                me);
        spread(call);
    }

    abstract void spread(Call call);

    /** Reads the blocks of members {@code first} to {@code end - 1}, as far as there are such, from a peer's dest. */
    final void fetch(Call call, int peer, int first, int end) {
        long start = call.blockStart(Math.min(first, n));
        long at = call.destOffset() + start;
        spml.get(call.dest(), at, call.dest(), at, call.blockStart(Math.min(end, n)) - start, peer);
    }

    /** Reads all blocks but those of {@code first} to {@code end - 1}. */
    final void fetchAllBut(Call call, int peer, int first, int end) {
        fetch(call, peer, 0, first);
        fetch(call, peer, end, n);
    }
}
