package org.oshmem.scoll.sm;

import org.oshmem.spi.AlgorithmContext;
import org.oshmem.spi.Call;
import org.oshmem.spi.Words;

/**
 * All-to-all of one 64-bit word for each member. Several boxes share a cache line, which their readers poll, so they
 * must be filled in one burst. The words therefore pass through a row of this member's own.
 */
final class WordAlltoall extends MailboxAlgorithm {
    private final Words row;

    WordAlltoall(AlgorithmContext context, Mailboxes.Shape shape) {
        super(context, shape);
        this.row = Peers.scratch(context, context.group().myPe(), shape.scratchBytes());
    }

    static long scratchBytes(Mailboxes.Shape shape) {
        return shape.scratchBytes() + shape.nPes() * Mailboxes.WORD;
    }

    @Override
    public void run(Call call) {
        start(call);
        mailboxes.awaitAll(call.stamp());
        unpack(call);
    }

    @Override
    public void start(Call call) {
        int n = mailboxes.incoming.length;
        long stamp = call.stamp();
        int data = mailboxes.nextExchange();
        call.readSource(0, row, 0, n * Mailboxes.WORD);
        for (int i = 0; i < n; i++) {
            mailboxes.outgoing[i].set(data, row.get(mailboxes.receivers[i]));
            mailboxes.post(mailboxes.outgoing[i], stamp);
        }
    }

    @Override
    void unpack(Call call) {
        int n = mailboxes.incoming.length;
        int data = mailboxes.data();
        for (int peer = 0; peer < n; peer++) {
            row.set(peer, mailboxes.incoming[peer].get(data));
        }
        call.writeDest(0, row, 0, n * Mailboxes.WORD);
    }
}
