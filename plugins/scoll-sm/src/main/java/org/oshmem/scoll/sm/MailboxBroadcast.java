package org.oshmem.scoll.sm;

import java.lang.foreign.MemorySegment;
import java.util.Arrays;
import org.oshmem.spi.Algorithm;
import org.oshmem.spi.AlgorithmContext;
import org.oshmem.spi.Call;
import org.oshmem.spi.Segments;
import org.oshmem.spi.Waiter;

/**
 * Small broadcast in which the root normally does not wait. It writes the data to the next box of a ring in its own
 * scratch memory, and returns. Each member publishes how many broadcasts it has finished, and a root checks those
 * counts only when it is about to reuse a box that might still be unread.
 */
final class MailboxBroadcast implements Algorithm {
    private static final int BOXES = 16;

    /** Each member's scratch: its count of broadcasts, then its boxes. */
    private final MemorySegment[] scratch;

    private final Waiter waiter;
    private final long boxBytes;
    private final int me;
    private long finished;

    /** The number of broadcasts that every member is known to have finished. */
    private long finishedByAll;

    MailboxBroadcast(AlgorithmContext context, long capacity) {
        this.scratch = new MemorySegment[context.group().nPes()];
        Arrays.setAll(scratch, pe -> Peers.scratch(context, pe));
        this.waiter = context.waiter();
        this.boxBytes = boxBytes(capacity);
        this.me = context.group().myPe();
    }

    private static long boxBytes(long capacity) {
        return Mailboxes.roundUpToLines(Long.BYTES + capacity);
    }

    static long scratchBytes(long capacity) {
        return Segments.FLAG_SPACING + BOXES * boxBytes(capacity);
    }

    @Override
    public void run(Call call) {
        int root = call.root();
        long box = Segments.FLAG_SPACING + (finished & (BOXES - 1)) * boxBytes;
        MemorySegment dest = call.dest().segment();
        if (root == me) {
            if (finished - finishedByAll >= BOXES) {
                awaitReaders();
            }
            Segments.copy(scratch[me], box + Long.BYTES, call.source().segment(), call.sourceOffset(), call.bytes());
            // Release publishes the data; pairs with the acquire in the readers' awaitEqual below.
            Segments.setRelease(scratch[me], box, call.stamp());
            if (call.rootCopies()) {
                Segments.copy(dest, call.destOffset(), call.source().segment(), call.sourceOffset(), call.bytes());
            }
        } else {
            waiter.awaitEqual(scratch[root], box, call.stamp(), root);
            Segments.copy(dest, call.destOffset(), scratch[root], box + Long.BYTES, call.bytes());
        }
        // Release keeps the read of the box before a root's reuse of it; pairs with the acquires in awaitReaders().
        Segments.setRelease(scratch[me], 0, ++finished);
    }

    private void awaitReaders() {
        long least = finished;
        for (int pe = 0; pe < scratch.length; pe++) {
            waiter.awaitAtLeast(scratch[pe], 0, finished - BOXES + 1, pe);
            least = Math.min(least, Segments.getAcquire(scratch[pe], 0));
        }
        finishedByAll = least;
    }
}
