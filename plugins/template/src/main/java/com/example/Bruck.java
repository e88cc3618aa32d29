package com.example;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import org.oshmem.spi.Algorithm;
import org.oshmem.spi.AlgorithmContext;
import org.oshmem.spi.Call;
import org.oshmem.spi.Memory;
import org.oshmem.spi.Region;
import org.oshmem.spi.Segments;

/**
 * Bruck's all-to-all (Bruck, Ho, Kipnis, Upfal and Weathersby, 1997): ceil(log2 n) messages in place of n - 1.
 *
 * <p>Block i is addressed to the PE i ahead. In round k, every block whose i has bit k set moves 2^k PEs ahead. Each
 * round alternates between two inboxes, since a peer can be one call ahead but never two.
 */
final class Bruck implements Algorithm {
    private final AlgorithmContext context;
    private final int me;
    private final int n;
    private final long inboxBytes;
    private final MemorySegment blocks;
    private final Memory outbox;
    private int turn;

    Bruck(AlgorithmContext context, long maxBytes) {
        this.context = context;
        this.me = context.group().myPe();
        this.n = context.group().nPes();
        this.inboxBytes = inboxBytes(n, maxBytes);
        this.blocks = Arena.ofAuto().allocate(n * maxBytes);
        this.outbox = Memory.of(Arena.ofAuto().allocate(inboxBytes));
    }

    /** An inbox holds a flag and the blocks of one round, which are at most half of all blocks. */
    private static long inboxBytes(int n, long maxBytes) {
        return Math.ceilDiv(Long.BYTES + n / 2 * maxBytes, Segments.FLAG_SPACING) * Segments.FLAG_SPACING;
    }

    static long scratchBytes(int n, long maxBytes) {
        int rounds = Integer.SIZE - Integer.numberOfLeadingZeros(n - 1);
        return 2L * rounds * inboxBytes(n, maxBytes);
    }

    @Override
    public void run(Call call) {
        long size = call.bytes();
        for (int i = 0; i < n; i++) {
            Segments.copy(blocks, i * size, call.source().segment(), call.sourceOffset() + (me + i) % n * size, size);
        }
        turn ^= 1;
        for (int round = 0; 1 << round < n; round++) {
            hop(1 << round, context.scratchOffset() + (2L * round + turn) * inboxBytes, size, call.stamp());
        }
        for (int i = 0; i < n; i++) {
            Segments.copy(call.dest().segment(), call.destOffset() + (me - i + n) % n * size, blocks, i * size, size);
        }
    }

    private void hop(int distance, long flag, long size, long stamp) {
        Region scratch = context.scratch();
        long packed = 0;
        for (int i = distance; i < n; i = (i + 1) | distance, packed += size) {
            Segments.copy(outbox.segment(), packed, blocks, i * size, size);
        }
        long inbox = flag + Long.BYTES;
        context.spml().post(scratch, inbox, outbox, 0, packed, flag, stamp, (me + distance) % n);
        // The wait's acquire load pairs with the flag of the sender's post, so its blocks are visible afterwards.
        context.waiter().awaitEqual(scratch.segment(), flag, stamp, (me - distance + n) % n);
        for (int i = distance; i < n; i = (i + 1) | distance, inbox += size) {
            Segments.copy(blocks, i * size, scratch.segment(), inbox, size);
        }
    }
}
