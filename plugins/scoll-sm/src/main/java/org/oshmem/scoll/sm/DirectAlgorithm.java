package org.oshmem.scoll.sm;

import java.lang.foreign.MemorySegment;
import org.oshmem.spi.AlgorithmContext;
import org.oshmem.spi.Call;
import org.oshmem.spi.NonBlockingAlgorithm;
import org.oshmem.spi.Segments;
import org.oshmem.spi.Spml;

/**
 * The base of the algorithms for large messages. They access the other members' arrays directly, between a
 * <em>ready</em> barrier and a <em>done</em> barrier.
 */
abstract class DirectAlgorithm extends NonBlockingAlgorithm {
    private static final int LINE = 64;

    /** If the members together write this much in one call, most of it has left the caches when the call ends. */
    private static final long MIN_STREAMED_BYTES = 32 << 20;

    final int me;
    final int n;
    private final FlagBarrier barrier;
    private final Spml spml;
    private boolean hasAccessedPeers;

    DirectAlgorithm(AlgorithmContext context) {
        super(context);
        this.barrier = new FlagBarrier(context);
        this.spml = context.spml();
        this.me = context.group().myPe();
        this.n = context.group().nPes();
    }

    /** The part of the work that reads or writes other members' arrays. It runs between the two barriers. */
    abstract void accessPeers(Call call);

    /** The part that touches only this member's arrays. It overlaps with the wait for the second barrier. */
    void finishLocally(Call call) {}

    @Override
    public final void run(Call call) {
        barrier.run(call);
        accessPeers(call);
        barrier.arrive(call);
        finishLocally(call);
        barrier.await();
    }

    @Override
    public final void start(Call call) {
        hasAccessedPeers = false;
        barrier.start(call);
    }

    @Override
    public final int progress(Call call) {
        int result = barrier.progress(call);
        if (result != DONE || hasAccessedPeers) {
            return result;
        }
        accessPeers(call);
        hasAccessedPeers = true;
        barrier.start(call);
        finishLocally(call);
        return ADVANCED;
    }

    /** Copies part of a member's source into this member's dest, of which the whole call writes {@code destBytes}. */
    final void fetch(Call call, long to, int pe, long from, long bytes, long destBytes) {
        MemorySegment dest = dest(call, me);
        MemorySegment source = source(call, pe);
        if (destBytes >= MIN_STREAMED_BYTES / n) {
            Segments.copyStreaming(dest, call.destOffset() + to, source, call.sourceOffset() + from, bytes);
        } else {
            Segments.copy(dest, call.destOffset() + to, source, call.sourceOffset() + from, bytes);
        }
    }

    final MemorySegment dest(Call call, int pe) {
        return Peers.of(spml, call.dest(), pe);
    }

    final MemorySegment source(Call call, int pe) {
        return Peers.of(spml, call.source(), pe);
    }

    /**
     * Where a member's share of the call's bytes starts. Shares are multiples of a cache line, so no element is split.
     */
    final long shareStart(Call call, int pe) {
        return Math.min(call.bytes(), Math.ceilDiv(call.bytes(), (long) n * LINE) * LINE * pe);
    }
}
