package org.oshmem.scoll.basic;

import java.lang.foreign.MemorySegment;
import org.oshmem.spi.Accumulator;
import org.oshmem.spi.Algorithm;
import org.oshmem.spi.AlgorithmContext;
import org.oshmem.spi.Call;
import org.oshmem.spi.Collective;
import org.oshmem.spi.Memory;
import org.oshmem.spi.Segments;
import org.oshmem.spi.Spml;

/**
 * Reduce-scatter and the scans: each member reads the sources that its result needs, and combines them in member order.
 */
final class LinearFold implements Algorithm {
    private final DisseminationBarrier barrier;
    private final Spml spml;
    private final boolean isScan;

    /** This member's result combines the sources of members 0 to {@code sources - 1}. */
    private final int sources;

    /** Which block of each source it reads: its own for a reduce-scatter, and the only one for a scan. */
    private final int block;

    private final Memory buffer = Memory.of(MemorySegment.ofArray(new long[Accumulator.BLOCK]));

    LinearFold(AlgorithmContext context, Collective collective) {
        int me = context.group().myPe();
        this.barrier = new DisseminationBarrier(context);
        this.spml = context.spml();
        this.isScan = collective != Collective.REDUCE_SCATTER;
        this.sources = !isScan ? context.group().nPes() : collective == Collective.INSCAN ? me + 1 : me;
        this.block = isScan ? 0 : me;
    }

    @Override
    public void run(Call call) {
        Accumulator sum = call.accumulator();
        long width = call.type().bytes();
        boolean inPlace = isScan && call.isInPlace();
        barrier.run(call);
        for (long first = 0; first < call.count(); first += Accumulator.BLOCK) {
            int count = (int) Math.min(Accumulator.BLOCK, call.count() - first);
            for (int peer = 0; peer < sources; peer++) {
                spml.get(
                        buffer,
                        0,
                        call.source(),
                        call.sourceOffset() + block * call.bytes() + first * width,
                        count * width,
                        peer);
                if (peer == 0) {
                    sum.start(buffer.segment(), 0, count);
                } else {
                    sum.load(buffer.segment(), 0);
                    sum.merge();
                }
            }
            if (inPlace) {
                barrier.run(call); // wait until the others have read the source that is about to be overwritten
            }
            long to = call.destOffset() + first * width;
            if (sources == 0) {
                Segments.zero(call.dest().segment(), to, count * width);
            } else {
                sum.store(call.dest().segment(), to);
            }
        }
        barrier.run(call);
    }
}
