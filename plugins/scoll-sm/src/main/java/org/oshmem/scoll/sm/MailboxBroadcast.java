package org.oshmem.scoll.sm;

import org.oshmem.spi.Algorithm;
import org.oshmem.spi.AlgorithmContext;
import org.oshmem.spi.Call;
import org.oshmem.spi.Segments;
import org.oshmem.spi.Waiter;
import org.oshmem.spi.Words;

/**
 * Small broadcast in which the root normally does not wait. It writes the data to the next box of a ring in its own
 * scratch memory, and returns. Each member publishes how many broadcasts it has finished, and a root checks those
 * counts only when it is about to reuse a box that might still be unread.
 */
final class MailboxBroadcast implements Algorithm {
    private static final int BOXES = 16;

    /** The runtime remembers only so many calls, and needs a member's to show that it differs from another's. */
    private static final int MAX_LEAD = 256;

    /** Each member's scratch: its count of broadcasts, then its boxes. */
    private final Words[] scratch;

    private final Waiter waiter;
    private final int boxWords;
    private final int me;
    /** For each member, the box in its ring that it will use next. */
    private final int[] nextBox;

    /** For each of this member's boxes, how many broadcasts the others must have finished before it can be reused. */
    private final long[] freeAfter = new long[BOXES];

    private long finished;

    /** The number of broadcasts that every member is known to have finished. */
    private long finishedByAll;

    MailboxBroadcast(AlgorithmContext context, long capacity) {
        this.scratch = new Words[context.group().nPes()];
        for (int pe = 0; pe < scratch.length; pe++) {
            scratch[pe] = Peers.scratch(context, pe, 0);
        }
        this.nextBox = new int[scratch.length];
        this.waiter = context.waiter();
        this.boxWords = (int) (boxBytes(capacity) / Long.BYTES);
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
        int turn = nextBox[root];
        nextBox[root] = (turn + 1) & (BOXES - 1);
        int box = Segments.FLAG_SPACING / Long.BYTES + turn * boxWords;
        if (root == me) {
            long needed = Math.max(freeAfter[turn], finished - MAX_LEAD);
            if (finishedByAll < needed) {
                awaitReaders(needed);
            }
            freeAfter[turn] = finished + 1;
            call.readSource(0, scratch[me], box + 1, call.bytes());
            // Release publishes the data; pairs with the acquire in the readers' awaitEqual below.
            scratch[me].setRelease(box, call.stamp());
        } else {
            waiter.awaitEqual(scratch[root], box, call.stamp(), root);
        }
        if (root != me || call.rootCopies()) {
            call.writeDest(0, scratch[root], box + 1, call.bytes());
        }
        // Release keeps the read of the box before a root's reuse of it; pairs with the acquires in awaitReaders().
        scratch[me].setRelease(0, ++finished);
    }

    private void awaitReaders(long count) {
        long least = finished;
        for (int pe = 0; pe < scratch.length; pe++) {
            for (long state = Waiter.START; scratch[pe].getAcquire(0) < count; ) {
                state = waiter.idle(state, pe);
            }
            least = Math.min(least, scratch[pe].getAcquire(0));
        }
        finishedByAll = least;
    }
}
