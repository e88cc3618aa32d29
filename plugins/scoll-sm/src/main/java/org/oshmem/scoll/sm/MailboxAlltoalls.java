package org.oshmem.scoll.sm;

import java.lang.foreign.MemorySegment;
import org.oshmem.spi.Algorithm;
import org.oshmem.spi.AlgorithmContext;
import org.oshmem.spi.Call;
import org.oshmem.spi.Segments;

/** Small strided all-to-all in one exchange: each block is packed into its receiver's mailbox, and unpacked there. */
final class MailboxAlltoalls implements Algorithm {
    private final Mailboxes mailboxes;

    MailboxAlltoalls(AlgorithmContext context, Mailboxes.Shape shape) {
        this.mailboxes = new Mailboxes(context, shape);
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
        long data = (long) mailboxes.nextExchange() * Long.BYTES;
        for (int i = 0; i < mailboxes.outgoing.length; i++) {
            long block = from + mailboxes.receivers[i] * count * sourceStride;
            Segments.copyStrided(
                    mailboxes.outgoing[i].segment(), data, width, source, block, sourceStride, width, count);
            mailboxes.post(mailboxes.outgoing[i], call.stamp());
        }
        mailboxes.awaitAll(call.stamp());
        for (int peer = 0; peer < mailboxes.incoming.length; peer++) {
            long block = to + peer * count * destStride;
            Segments.copyStrided(
                    dest, block, destStride, mailboxes.incoming[peer].segment(), data, width, width, count);
        }
    }
}
