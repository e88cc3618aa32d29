package org.oshmem.scoll.sm;

import java.lang.foreign.MemorySegment;
import org.oshmem.spi.Algorithm;
import org.oshmem.spi.AlgorithmContext;
import org.oshmem.spi.Call;
import org.oshmem.spi.Segments;

/** Small collect and fcollect in one exchange: each member leaves its block where every other reads it. */
final class MailboxCollect implements Algorithm {
    private final Mailboxes mailboxes;
    private final int me;
    private final int n;

    MailboxCollect(AlgorithmContext context, Mailboxes.Shape shape) {
        this.mailboxes = new Mailboxes(context, shape);
        this.me = context.group().myPe();
        this.n = context.group().nPes();
    }

    @Override
    public void run(Call call) {
        MemorySegment source = call.source().segment();
        long data = mailboxes.nextExchange();
        long mine = call.blockStart(me + 1) - call.blockStart(me);
        for (int peer : mailboxes.receivers) {
            Segments.copy(mailboxes.to(peer), data, source, call.sourceOffset(), mine);
            mailboxes.post(peer, call.stamp());
        }
        mailboxes.awaitAll(call.stamp());
        for (int peer = 0; peer < n; peer++) {
            long start = call.blockStart(peer);
            Segments.copy(
                    call.dest().segment(),
                    call.destOffset() + start,
                    peer == me ? source : mailboxes.from(peer),
                    peer == me ? call.sourceOffset() : data,
                    call.blockStart(peer + 1) - start);
        }
    }
}
