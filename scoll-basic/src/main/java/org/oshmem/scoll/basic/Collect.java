package org.oshmem.scoll.basic;

import org.oshmem.spi.AlgorithmContext;
import org.oshmem.spi.Call;

/**
 * The base of the collects. Each member copies its block into its own dest, and the subclass then copies blocks between
 * the members' dests.
 */
abstract class Collect extends SignallingAlgorithm {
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
        exchangeBlocks(call);
    }

    abstract void exchangeBlocks(Call call);

    /**
     * Reads the blocks of members {@code first} to {@code end - 1} from a peer's dest. The range is clipped to the
     * team.
     */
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
