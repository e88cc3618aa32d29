package org.oshmem.scoll.sm;

import java.lang.foreign.MemorySegment;
import org.oshmem.spi.Call;
import org.oshmem.spi.Segments;
import org.oshmem.spi.Waiter;
import org.oshmem.spi.Words;

/**
 * A ring of boxes on each member, of which every call takes the next. A sender fills its own box and does not wait for
 * the readers. Each member publishes how many calls it has finished, and a sender checks those counts only when it comes
 * round to a box that might still be unread.
 */
final class BoxRing {
    /** The most data in a box. */
    static final long CAPACITY = 16 << 10;

    private static final int BOXES = 16;

    /** A box starts with the stamp of its call. */
    private static final int BOX_WORDS = (int) (Mailboxes.roundUpToLines(Long.BYTES + CAPACITY) / Long.BYTES);

    private static final int FIRST_BOX = Segments.FLAG_SPACING / Long.BYTES;

    static final long BYTES = (long) (FIRST_BOX + BOXES * BOX_WORDS) * Long.BYTES;

    /** Each member's count of calls, then its boxes. */
    final Words[] members;

    private final int me;
    private long finished;

    /** The number of calls that every member is known to have finished. */
    private long finishedByAll;

    /** It uses {@link #BYTES} of each member's memory. */
    BoxRing(MemorySegment[] memories, int me) {
        this.me = me;
        this.members = new Words[memories.length];
        for (int pe = 0; pe < members.length; pe++) {
            members[pe] = Words.of(memories[pe], 0);
        }
    }

    /** The word at which the current call's data start, in every member's box. */
    int data() {
        return FIRST_BOX + ((int) finished & (BOXES - 1)) * BOX_WORDS + 1;
    }

    /** Waits until this member may fill its box, and returns its ring. */
    Words claim(Waiter waiter) {
        long needed = finished + 1 - BOXES;
        if (finishedByAll < needed) {
            long least = finished;
            for (int pe = 0; pe < members.length; pe++) {
                // Pairs with the release in finish().
                for (long state = Waiter.START; members[pe].getAcquire(0) < needed; ) {
                    state = waiter.idle(state, pe);
                }
                least = Math.min(least, members[pe].getAcquire(0));
            }
            finishedByAll = least;
        }
        return members[me];
    }

    void publish(Call call) {
        members[me].setRelease(data() - 1, call.stamp()); // pairs with the acquire in the readers' await()
    }

    void await(Waiter waiter, Call call, int sender) {
        waiter.awaitEqual(members[sender], data() - 1, call.stamp(), sender);
    }

    void finish() {
        members[me].setRelease(0, ++finished); // keeps the reads of boxes before their reuse; pairs with claim()
    }
}
