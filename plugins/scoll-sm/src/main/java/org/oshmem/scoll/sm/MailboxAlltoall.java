package org.oshmem.scoll.sm;

import java.lang.foreign.MemorySegment;
import org.oshmem.spi.Algorithm;
import org.oshmem.spi.AlgorithmContext;
import org.oshmem.spi.Call;
import org.oshmem.spi.Segments;

/** Small all-to-all in one exchange: each block is packed into its receiver's mailbox, and unpacked there. */
final class MailboxAlltoall implements Algorithm {
    private final Mailboxes mailboxes;
    private final int me;
    private final int n;

    MailboxAlltoall(AlgorithmContext context, Mailboxes.Shape shape) {
        this.mailboxes = new Mailboxes(context, shape);
        this.me = context.group().myPe();
        this.n = context.group().nPes();
    }

    @Override
    public void run(Call call) {
        MemorySegment source = call.source().segment();
        MemorySegment dest = call.dest().segment();
        long count = call.count();
        long from = call.sourceOffset();
        long to = call.destOffset();
        long sourceStride = call.sourceStride();
        long destStride = call.destStride();
        int width = call.type().bytes();
        long stamp = call.stamp();
        long data = mailboxes.nextExchange();
        for (int peer : mailboxes.receivers) {
            Segments.copyStrided(
                    mailboxes.to(peer),
                    data,
                    width,
                    source,
                    from + peer * count * sourceStride,
                    sourceStride,
                    width,
                    count);
            mailboxes.post(peer, stamp);
        }
        mailboxes.awaitAll(stamp);
        for (int peer = Peers.next(me, n); peer != me; peer = Peers.next(peer, n)) {
            Segments.copyStrided(
                    dest, to + peer * count * destStride, destStride, mailboxes.from(peer), data, width, width, count);
        }
        Segments.copyStrided(
                dest,
                to + me * count * destStride,
                destStride,
                source,
                from + me * count * sourceStride,
                sourceStride,
                width,
                count);
    }
}
