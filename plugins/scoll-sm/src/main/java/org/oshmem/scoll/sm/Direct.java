package org.oshmem.scoll.sm;

import java.lang.foreign.MemorySegment;
import org.oshmem.spi.Algorithm;
import org.oshmem.spi.AlgorithmContext;
import org.oshmem.spi.Call;
import org.oshmem.spi.Spml;

/** What the large algorithms share: they touch the members' own arrays, between a <em>ready</em> and a <em>done</em> barrier. */
abstract class Direct implements Algorithm {
    private static final int LINE = 64;

    final int me;
    final int n;
    private final FlagBarrier barrier;
    private final Spml spml;

    Direct(AlgorithmContext context) {
        this.barrier = new FlagBarrier(context);
        this.spml = context.spml();
        this.me = context.group().myPe();
        this.n = context.group().nPes();
    }

    /** The work that needs the peers. */
    abstract void withPeers(Call call);

    /** Work on this member's arrays alone, done while the second barrier is on its way. */
    void alone(Call call) {}

    @Override
    public final void run(Call call) {
        barrier.run(call);
        withPeers(call);
        barrier.arrive(call);
        alone(call);
        barrier.await();
    }

    final MemorySegment dest(Call call, int pe) {
        return Peers.of(spml, call.dest(), pe);
    }

    final MemorySegment source(Call call, int pe) {
        return Peers.of(spml, call.source(), pe);
    }

    /** Where a member's share of the call's bytes starts. Shares are whole cache lines, so none cuts an element. */
    final long share(Call call, int pe) {
        return Math.min(call.bytes(), Math.ceilDiv(call.bytes(), (long) n * LINE) * LINE * pe);
    }
}
