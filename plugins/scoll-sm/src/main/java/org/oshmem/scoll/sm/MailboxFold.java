package org.oshmem.scoll.sm;

import java.lang.foreign.MemorySegment;
import org.oshmem.spi.Accumulator;
import org.oshmem.spi.Algorithm;
import org.oshmem.spi.AlgorithmContext;
import org.oshmem.spi.Call;
import org.oshmem.spi.Collective;
import org.oshmem.spi.Segments;

/**
 * Small reductions and scans in one exchange. Every member receives the others' data and combines them itself, in
 * member order, so all members of a reduce get bit-identical results.
 */
final class MailboxFold implements Algorithm {
    private final Mailboxes mailboxes;
    private final int me;
    private final int n;
    private final boolean scatters;

    /** This member's result combines the data of members 0 to {@code sources - 1}. */
    private final int sources;

    MailboxFold(AlgorithmContext context, Mailboxes.Shape shape, Collective collective) {
        this.mailboxes = new Mailboxes(context, shape);
        this.me = context.group().myPe();
        this.n = context.group().nPes();
        this.scatters = collective == Collective.REDUCE_SCATTER;
        this.sources = collective == Collective.INSCAN ? me + 1 : collective == Collective.EXSCAN ? me : n;
    }

    @Override
    public void run(Call call) {
        MemorySegment source = call.source().segment();
        long from = call.sourceOffset();
        long bytes = call.bytes();
        long step = scatters ? bytes : 0;
        long stamp = call.stamp();
        long data = mailboxes.nextExchange();
        for (int peer : mailboxes.receivers) {
            Segments.copy(mailboxes.to(peer), data, source, from + peer * step, bytes);
            mailboxes.post(peer, stamp);
        }
        Accumulator sum = call.accumulator();
        MemorySegment dest = call.dest().segment();
        long to = call.destOffset();
        long width = call.type().bytes();
        long total = call.count();
        mailboxes.awaitAll(stamp);
        if (sources == 0) {
            Segments.zero(dest, to, bytes);
            return;
        }
        for (long first = 0; first < total; first += Accumulator.BLOCK) {
            long own = from + me * step + first * width;
            long theirs = data + first * width;
            sum.start(me == 0 ? source : mailboxes.from(0), me == 0 ? own : theirs, (int)
                    Math.min(Accumulator.BLOCK, total - first));
            for (int peer = 1; peer < sources; peer++) {
                sum.load(peer == me ? source : mailboxes.from(peer), peer == me ? own : theirs);
                sum.merge();
            }
            sum.store(dest, to + first * width);
        }
    }
}
