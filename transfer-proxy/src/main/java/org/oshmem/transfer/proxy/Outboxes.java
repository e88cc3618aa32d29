package org.oshmem.transfer.proxy;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import org.oshmem.spi.Memory;
import org.oshmem.spi.Region;
import org.oshmem.spi.Segments;
import org.oshmem.spi.Spml;
import org.oshmem.spi.TransferContext;

/** Sends batches to other proxies' inboxes, and keeps track of how many of those inboxes are free. */
final class Outboxes {
    /** A batch's flag holds its length in this many low bits, and its sequence number above them. */
    static final int LENGTH_BITS = 20;

    final Region host;

    /** The batch that is being filled. */
    final MemorySegment batch;

    private final Memory batchMemory;
    private final Layout layout;
    private final Spml spml;
    private final int myPe;
    private final long[] sent;

    Outboxes(Layout layout, TransferContext context, Region host) {
        this.layout = layout;
        this.spml = context.spml();
        this.myPe = context.job().myPe();
        this.host = host;
        this.batch = Arena.ofAuto().allocate(layout.batchBytes(), Long.BYTES);
        this.batchMemory = Memory.of(batch);
        this.sent = new long[layout.nPes()];
    }

    long served(int pe) {
        // Pairs with the last post in Server.answer, and the one in BulkServer.step.
        return Segments.getAcquire(host.segment(), layout.served(pe));
    }

    boolean hasCredit(int pe) {
        return sent[pe] - served(pe) < Layout.INBOXES;
    }

    /** Sends the first {@code length} bytes of the batch, and returns its sequence number for that PE, from 1. */
    long send(int pe, long length) {
        long number = ++sent[pe];
        long flag = layout.inbox(myPe, number);
        spml.post(host, flag + Layout.FLAG_BYTES, batchMemory, 0, length, flag, number << LENGTH_BITS | length, pe);
        return number;
    }
}
