package org.oshmem.runtime;

import static java.lang.foreign.ValueLayout.JAVA_LONG;

import java.lang.foreign.MemorySegment;
import java.lang.invoke.VarHandle;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import org.oshmem.spi.Memory;
import org.oshmem.spi.Region;
import org.oshmem.spi.Segments;
import org.oshmem.spi.Spml;
import org.oshmem.spi.Waiter;

/**
 * Keeps a put or get from overtaking a collective. A PE may return from one while a peer is still writing its own
 * {@code dest}. Waiting for that in every call would double the latency, so the first one-sided operation after a
 * collective waits instead, and a loop of collectives never does.
 */
final class Stragglers {
    private final Health health;
    private final List<Progress> unsettled = new ArrayList<>();

    Stragglers(Health health) {
        this.health = health;
    }

    /** How far one team's members have got. Each shows, in its own memory, the number of the last call it finished. */
    final class Progress {
        private final Region region;
        private final long offset;
        private final MemorySegment word;
        private final Spml spml;
        private final int size;
        private final Waiter waiter;
        private final AtomicBoolean inCall;
        private final Memory theirs = Memory.of(MemorySegment.ofArray(new long[1]));
        private volatile boolean listed;

        /** The call that every member must have finished; 0 once a barrier has shown that they have. */
        private final AtomicLong needed = new AtomicLong();

        Progress(Region region, long offset, Spml spml, int size, Waiter waiter, AtomicBoolean inCall) {
            this.region = region;
            this.offset = offset;
            this.word = region.segment().asSlice(offset, Long.BYTES);
            this.spml = spml;
            this.size = size;
            this.waiter = waiter;
            this.inCall = inCall;
        }

        /**
         * Inside the call, after this PE's last write to {@code dest}.
         *
         * @param allHaveEntered if not, nothing may wait for the members: they may need this PE's next put to get there
         */
        void finished(long number, boolean allHaveEntered) {
            Segments.setRelease(word, 0, number); // publishes dest; pairs with the fence in awaitMembers
            if (allHaveEntered) {
                needed.setRelease(number); // pairs with the reads in settle
                if (!listed) {
                    list(this);
                }
            }
        }

        void passedBarrier() {
            needed.setRelease(0); // pairs with the reads in settle
        }

        private void awaitMembers(long number) {
            for (int member = 0; number != 0 && member < size; member++) {
                for (long state = Waiter.START; lastFinishedBy(member) < number; ) {
                    state = waiter.idle(state, Waiter.ANY_PE);
                }
            }
            VarHandle.acquireFence();
        }

        private long lastFinishedBy(int member) {
            MemorySegment mapped = spml.mapped(region, member);
            if (mapped != null) {
                return Segments.getAcquire(mapped, offset);
            }
            spml.get(theirs, 0, region, offset, Long.BYTES, member);
            return theirs.segment().get(JAVA_LONG, 0);
        }

        /** Waits for the members. False if another thread's collective on the team may need that again. */
        private boolean settle() {
            long number = needed.get();
            awaitMembers(number);
            listed = false; // before the reads: a call that enters later sees this, and lists the team again
            listed = inCall.get() || needed.get() != number;
            return !listed;
        }
    }

    private synchronized void list(Progress team) {
        if (!team.listed) {
            team.listed = true;
            unsettled.add(team);
            health.setClear(false);
        }
    }

    /** Returns once every member has finished the collectives that this PE has. */
    synchronized void await() {
        for (int i = unsettled.size() - 1; i >= 0; i--) {
            if (unsettled.get(i).settle()) {
                unsettled.remove(i);
            }
        }
        health.setClear(unsettled.isEmpty());
    }
}
