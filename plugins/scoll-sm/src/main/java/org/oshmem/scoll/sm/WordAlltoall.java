package org.oshmem.scoll.sm;

import static java.lang.foreign.ValueLayout.JAVA_LONG_UNALIGNED;

import java.lang.foreign.MemorySegment;
import org.oshmem.spi.Algorithm;
import org.oshmem.spi.AlgorithmContext;
import org.oshmem.spi.Call;
import org.oshmem.spi.Segments;

/** {@link MailboxAlltoall} for blocks of exactly one 64-bit word, where a copy loop would cost more than the exchange. */
final class WordAlltoall implements Algorithm {
    private final Mailboxes mailboxes;
    private final int me;
    private final int n;

    private final long sourceStep;

    /** With a shape that sends the same word to every member, this serves as an fcollect. */
    WordAlltoall(AlgorithmContext context, Mailboxes.Shape shape) {
        this.sourceStep = shape.isSameForAll() ? 0 : Mailboxes.WORD;
        this.mailboxes = new Mailboxes(context, shape);
        this.me = context.group().myPe();
        this.n = context.group().nPes();
    }

    @Override
    public void run(Call call) {
        MemorySegment source = call.source().segment();
        long from = call.sourceOffset();
        long stamp = call.stamp();
        long data = mailboxes.nextExchange();
        for (int peer : mailboxes.receivers) {
            write(mailboxes.to(peer), data, read(source, from + peer * sourceStep));
            mailboxes.post(peer, stamp);
        }
        long own = read(source, from + me * sourceStep);
        MemorySegment dest = call.dest().segment();
        long to = call.destOffset();
        mailboxes.awaitAll(stamp);
        for (int peer = Peers.next(me, n); peer != me; peer = Peers.next(peer, n)) {
            write(dest, to + peer * Mailboxes.WORD, read(mailboxes.from(peer), data));
        }
        write(dest, to + me * Mailboxes.WORD, own);
    }

    private static long read(MemorySegment memory, long offset) {
        return Segments.offHeap(memory).get(JAVA_LONG_UNALIGNED, offset);
    }

    private static void write(MemorySegment memory, long offset, long word) {
        Segments.offHeap(memory).set(JAVA_LONG_UNALIGNED, offset, word);
    }
}
