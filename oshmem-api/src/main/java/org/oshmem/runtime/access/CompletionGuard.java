package org.oshmem.runtime.access;

import static java.lang.foreign.ValueLayout.JAVA_LONG;

import java.lang.foreign.MemorySegment;
import java.lang.invoke.VarHandle;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import org.oshmem.runtime.health.Health;
import org.oshmem.runtime.transport.SymmetricRegion;
import org.oshmem.runtime.util.Members;
import org.oshmem.spi.Memory;
import org.oshmem.spi.Segments;
import org.oshmem.spi.Spml;
import org.oshmem.spi.Waiter;

/**
 * Keeps a put or get from overtaking a collective. A PE may return from one while a peer is still writing its own
 * {@code dest}. Waiting for that in every call would double the latency, so the first one-sided operation after a
 * collective waits instead, and a loop of collectives never does.
 */
public final class CompletionGuard {
    private final Health health;
    /** The teams on which a member may still be finishing a collective that this PE has left. */
    private final List<Progress> unsettled = new ArrayList<>();

    public CompletionGuard(Health health) {
        this.health = health;
    }

    /** How far one team's members have got. Each shows, in its own memory, the number of the last call it finished. */
    public final class Progress {
        private final SymmetricRegion region;
        private final long offset;
        private final MemorySegment word;
        private final Spml spml;
        private final Members members;
        private final Waiter waiter;
        private final AtomicBoolean inCall;
        private final Memory theirs = Memory.of(MemorySegment.ofArray(new long[1]));
        /** Whether it is in {@link #unsettled}. */
        private volatile boolean listed;

        /** The call that every member must have finished; 0 once a barrier has shown that they have. */
        private final AtomicLong needed = new AtomicLong();

        /** On a team across hosts: the last call that each member is known to have finished. */
        private final long[] known;

        public Progress(
                SymmetricRegion region, long offset, Spml spml, Members members, Waiter waiter, AtomicBoolean inCall) {
            this.region = region;
            this.offset = offset;
            this.word = region.segment().asSlice(offset, Long.BYTES);
            this.spml = spml;
            this.members = members;
            this.known = new long[region.isMappedByAll ? 0 : members.size()];
            this.waiter = waiter;
            this.inCall = inCall;
        }

        /**
         * Inside the call, after this PE's last write to {@code dest}.
         *
         * @param allHaveEntered if not, nothing may wait for the members: they may need this PE's next put to get there
         */
        public void finished(long number, boolean allHaveEntered) {
            Segments.setRelease(word, 0, number); // publishes dest; pairs with the fence in awaitMember
            if (allHaveEntered) {
                needed.setRelease(number); // pairs with the reads in settle
                if (!listed) {
                    list(this);
                }
            }
        }

        public void passedBarrier() {
            needed.setRelease(0); // pairs with the reads in settle
        }

        private void awaitMembers(long number) {
            for (int member = 0; number != 0 && member < members.size(); member++) {
                awaitMember(member, number);
            }
        }

        private void awaitMember(int member, long number) {
            if (known.length == 0 || known[member] < number) {
                for (long state = Waiter.START; lastFinishedBy(member) < number; ) {
                    state = waiter.idle(state, Waiter.ANY_PE);
                }
                VarHandle.acquireFence();
                if (known.length != 0) {
                    known[member] = number;
                }
            }
        }

        private long lastFinishedBy(int member) {
            MemorySegment mapped = spml.mapped(region, member);
            if (mapped != null) {
                return Segments.getAcquire(mapped, offset);
            }
            spml.get(theirs, 0, region, offset, Long.BYTES, member);
            return theirs.segment().get(JAVA_LONG, 0);
        }

        /** Waits for the members. False if a later operation may need that again. */
        private boolean settle(int worldPe) {
            long number = needed.get();
            if (number != 0 && known.length != 0 && worldPe != Waiter.ANY_PE) {
                // Asking every member would cost a round trip each.
                int member = members.memberOf(worldPe);
                if (member >= 0) {
                    awaitMember(member, number);
                }
                return false;
            }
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
            health.setPeersFinished(false);
        }
    }

    /** The check before a one-sided operation on that PE, or on any for {@link Waiter#ANY_PE}. */
    public void checkAccess(String call, int worldPe) {
        if (!health.isClear()) {
            health.checkNow(call);
            await(worldPe);
        }
    }

    /** Returns once that PE, or every one for {@link Waiter#ANY_PE}, has finished the collectives that this PE has. */
    public synchronized void await(int worldPe) {
        for (int i = unsettled.size() - 1; i >= 0; i--) {
            if (unsettled.get(i).settle(worldPe)) {
                unsettled.remove(i);
            }
        }
        health.setPeersFinished(unsettled.isEmpty());
    }
}
