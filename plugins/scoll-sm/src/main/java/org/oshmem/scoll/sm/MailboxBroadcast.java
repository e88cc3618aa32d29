package org.oshmem.scoll.sm;

import org.oshmem.spi.AlgorithmContext;
import org.oshmem.spi.Call;
import org.oshmem.spi.NonBlockingAlgorithm;
import org.oshmem.spi.Segments;
import org.oshmem.spi.Waiter;
import org.oshmem.spi.Words;

/**
 * Small broadcast in which the root normally does not wait. It writes the data to the next box of a ring in its own
 * scratch memory, and returns. Each member publishes how many broadcasts it has finished, and a root checks those
 * counts only when it is about to reuse a box that might still be unread.
 */
final class MailboxBroadcast extends NonBlockingAlgorithm {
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

    /** Whether the root of a call that goes in steps has filled its box. */
    private boolean isSent;

    MailboxBroadcast(AlgorithmContext context, long capacity) {
        super(context);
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
        if (root != me) {
            waiter.awaitEqual(scratch[root], box(root), call.stamp(), root);
        } else {
            if (finishedByAll < needed()) {
                awaitReaders();
            }
            send(call);
        }
        finish(call);
    }

    @Override
    public void start(Call call) {
        isSent = false;
        if (call.root() == me) {
            int _ = trySend(call);
        }
    }

    @Override
    public int progress(Call call) {
        int root = call.root();
        // The acquire pairs with the release in send().
        int awaited = root == me ? trySend(call) : scratch[root].getAcquire(box(root)) == call.stamp() ? DONE : root;
        if (awaited == DONE) {
            finish(call);
        }
        return awaited;
    }

    private int box(int root) {
        return Segments.FLAG_SPACING / Long.BYTES + nextBox[root] * boxWords;
    }

    /** How many broadcasts the others must have finished before this member may fill its next box. */
    private long needed() {
        return Math.max(freeAfter[nextBox[me]], finished - MAX_LEAD);
    }

    private int trySend(Call call) {
        int late = isSent || finishedByAll >= needed() ? DONE : lateReader();
        if (late == DONE && !isSent) {
            send(call);
            isSent = true;
        }
        return late;
    }

    private void send(Call call) {
        freeAfter[nextBox[me]] = finished + 1;
        call.readSource(0, scratch[me], box(me) + 1, call.bytes());
        // Release publishes the data; pairs with the readers' acquire in run() or progress().
        scratch[me].setRelease(box(me), call.stamp());
    }

    private void finish(Call call) {
        int root = call.root();
        if (root != me || call.rootCopies()) {
            call.writeDest(0, scratch[root], box(root) + 1, call.bytes());
        }
        nextBox[root] = (nextBox[root] + 1) & (BOXES - 1);
        // Release keeps the read of the box before a root's reuse of it; pairs with the acquire in lateReader().
        scratch[me].setRelease(0, ++finished);
    }

    private void awaitReaders() {
        long state = Waiter.START;
        for (int late = lateReader(), earlier = late; late != DONE; earlier = late, late = lateReader()) {
            state = waiter.idle(late == earlier ? state : Waiter.START, late);
        }
    }

    /** A member that has not finished the {@link #needed} broadcasts, or {@link #DONE}. */
    private int lateReader() {
        long least = finished;
        for (int pe = 0; pe < scratch.length; pe++) {
            long theirs = scratch[pe].getAcquire(0);
            if (theirs < needed()) {
                return pe;
            }
            least = Math.min(least, theirs);
        }
        finishedByAll = least;
        return DONE;
    }
}
