package org.oshmem.scoll.sm;

import java.lang.foreign.MemorySegment;
import org.oshmem.spi.Algorithm;
import org.oshmem.spi.AlgorithmContext;
import org.oshmem.spi.Call;
import org.oshmem.spi.Segments;
import org.oshmem.spi.Spml;

/** Small all-to-all in one exchange: each block is packed into its receiver's mailbox, and unpacked there. */
final class MailboxAlltoall implements Algorithm {
    private final Mailboxes mailboxes;
    private final Spml spml;
    private final int me;
    private final int n;

    MailboxAlltoall(AlgorithmContext context, long capacity) {
        this.mailboxes = new Mailboxes(context, capacity);
        this.spml = context.spml();
        this.me = context.group().myPe();
        this.n = context.group().nPes();
    }

    @Override
    public void run(Call call) {
        MemorySegment source = Peers.of(spml, call.source(), me);
        long count = call.count();
        int width = call.type().bytes();
        long sourceStride = call.sourceStride();
        mailboxes.turn();
        for (int step = 1; step < n; step++) {
            int peer = Peers.ahead(me, step, n);
            Segments.copyStrided(
                    mailboxes.at(peer),
                    mailboxes.data(me),
                    width,
                    source,
                    call.sourceOffset() + peer * count * sourceStride,
                    sourceStride,
                    width,
                    count);
            mailboxes.post(peer, call);
        }
        MemorySegment dest = Peers.of(spml, call.dest(), me);
        long destStride = call.destStride();
        // All must have arrived before the first write, so that a mismatch changes nothing.
        for (int step = n - 1; step > 0; step--) {
            mailboxes.await(Peers.ahead(me, step, n), call);
        }
        for (int peer = 0; peer < n; peer++) {
            long to = call.destOffset() + peer * count * destStride;
            if (peer == me) {
                Segments.copyStrided(
                        dest,
                        to,
                        destStride,
                        source,
                        call.sourceOffset() + me * count * sourceStride,
                        sourceStride,
                        width,
                        count);
            } else {
                Segments.copyStrided(dest, to, destStride, mailboxes.at(me), mailboxes.data(peer), width, width, count);
            }
        }
    }
}
