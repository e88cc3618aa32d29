package org.oshmem.scoll.sm;

import org.oshmem.spi.AlgorithmContext;
import org.oshmem.spi.Call;

/**
 * Small all-to-all, collect and fcollect in one exchange: each block is copied to a mailbox, and from there to dest.
 */
final class MailboxCopy extends MailboxAlgorithm {
    private final int me;
    private final boolean isSameForAll;

    MailboxCopy(AlgorithmContext context, Mailboxes.Shape shape) {
        super(context, shape);
        this.me = context.group().myPe();
        this.isSameForAll = shape.isSameForAll();
    }

    @Override
    public void run(Call call) {
        start(call);
        mailboxes.awaitAll(call.stamp());
        unpack(call);
    }

    @Override
    public void start(Call call) {
        long mine = call.blockStart(me + 1) - call.blockStart(me);
        mailboxes.send(call, isSameForAll ? 0 : mine, mine);
    }

    @Override
    void unpack(Call call) {
        int data = mailboxes.data();
        long start = 0;
        for (int peer = 0; peer < mailboxes.incoming.length; peer++) {
            long end = call.blockStart(peer + 1);
            call.writeDest(start, mailboxes.incoming[peer], data, end - start);
            start = end;
        }
    }
}
