package org.oshmem.scoll.sm;

import org.oshmem.spi.Accumulator;
import org.oshmem.spi.AlgorithmContext;
import org.oshmem.spi.Call;
import org.oshmem.spi.Collective;
import org.oshmem.spi.Segments;
import org.oshmem.spi.Words;

/**
 * Small reductions and scans in one exchange. Every member receives the others' data and combines them itself, in
 * member order, so all members of a reduce get bit-identical results.
 */
final class MailboxFold extends MailboxAlgorithm {

    private final boolean scatters;

    /** This member's result combines the data of members 0 to {@code sources - 1}. */
    private final int sources;

    MailboxFold(AlgorithmContext context, Mailboxes.Shape shape, Collective collective) {
        super(context, shape);
        int me = context.group().myPe();
        int n = context.group().nPes();
        this.scatters = collective == Collective.REDUCE_SCATTER;
        this.sources = collective == Collective.INSCAN ? me + 1 : collective == Collective.EXSCAN ? me : n;
    }

    @Override
    public void run(Call call) {
        start(call);
        mailboxes.awaitAll(call.stamp());
        unpack(call);
    }

    @Override
    public void start(Call call) {
        mailboxes.send(call, scatters ? call.bytes() : 0, call.bytes());
    }

    @Override
    void unpack(Call call) {
        if (sources == 0) {
            Segments.zero(call.localDest(), 0, call.bytes());
        } else {
            fold(call, mailboxes.incoming, sources, mailboxes.data());
        }
    }

    /** Combines the first so many members' data, which start at the same word in each, into the call's dest. */
    static void fold(Call call, Words[] parts, int sources, int data) {
        if (!call.tryReduce(parts, sources, data)) {
            foldInBlocks(call, parts, sources, (long) data * Long.BYTES);
        }
    }

    private static void foldInBlocks(Call call, Words[] parts, int sources, long data) {
        Accumulator sum = call.accumulator();
        long width = call.type().bytes();
        for (long first = 0; first < call.count(); first += Accumulator.BLOCK) {
            long at = data + first * width;
            sum.start(parts[0].segment(), at, (int) Math.min(Accumulator.BLOCK, call.count() - first));
            for (int peer = 1; peer < sources; peer++) {
                sum.load(parts[peer].segment(), at);
                sum.merge();
            }
            sum.store(call.localDest(), first * width);
        }
    }
}
