package org.oshmem.runtime.access;

import static java.lang.foreign.ValueLayout.JAVA_LONG;

import java.lang.foreign.MemorySegment;
import java.lang.invoke.VarHandle;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import org.oshmem.jvm.OutOfLine;
import org.oshmem.runtime.health.Health;
import org.oshmem.runtime.transport.Router;
import org.oshmem.runtime.transport.SymmetricRegion;
import org.oshmem.runtime.util.Members;
import org.oshmem.spi.Memory;
import org.oshmem.spi.Segments;
import org.oshmem.spi.Waiter;
import org.oshmem.spi.Words;

/**
 * Keeps a put or a get from overtaking a collective. A PE may return from a collective while a peer is still writing
 * its own {@code dest}. If the PE then read that {@code dest} it would see old data, and if it wrote there its data
 * could be overwritten.
 *
 * <p>Ending every collective with a barrier would prevent that, but would double the latency. Instead, the first
 * one-sided operation after a collective waits for the peers to finish, so a loop of collectives never waits.
 */
public final class CompletionGuard {
    private final Health health;
    /** The teams on which a member may still be finishing a collective that this PE has left. */
    private final List<Progress> unfinishedTeams = new ArrayList<>();

    public CompletionGuard(Health health) {
        this.health = health;
    }

    /**
     * Tracks how far one team's members have got. Each member publishes, in its own memory, the number of the last call
     * that it has finished.
     */
    public final class Progress {
        private final SymmetricRegion region;
        private final long offset;
        private final Words myLastFinished;
        private final Router spml;
        private final Members members;
        private final Waiter waiter;
        private final AtomicInteger inCall;
        private final Memory readBuffer = Memory.of(MemorySegment.ofArray(new long[1]));
        /** Whether it is in {@link #unfinishedTeams}. */
        private volatile boolean listed;

        /**
         * The number of the call that members must finish before this PE accesses them; 0 once a barrier has shown that
         * they have.
         */
        private final AtomicLong awaitedCall = new AtomicLong();

        /**
         * The last call that each member is known to have finished. It saves network round trips, so it is empty if all
         * members map each other.
         */
        private final long[] knownFinished;

        public Progress(
                SymmetricRegion region,
                long offset,
                Router spml,
                Members members,
                Waiter waiter,
                AtomicInteger inCall) {
            this.region = region;
            this.offset = offset;
            this.myLastFinished = Words.of(region.segment(), offset);
            this.spml = spml;
            this.members = members;
            this.knownFinished = new long[region.isMappedByAll ? 0 : members.size()];
            this.waiter = waiter;
            this.inCall = inCall;
        }

        /**
         * Publishes that this PE has finished a call. It is called inside that call, after the last write to
         * {@code dest}.
         *
         * @param allHaveEntered whether all members are known to have entered the call. If not, as after a
         *     broadcast, later operations must not wait for them: a member may need this PE's next put before it can
         *     enter.
         */
        @OutOfLine
        public void finished(long number, boolean allHaveEntered) {
            // Release publishes dest; pairs with the acquire fence in a peer's awaitMember().
            myLastFinished.setRelease(0, number);
            spml.activity.note();
            if (allHaveEntered) {
                // Pairs with the reads of awaitedCall in awaitTeam().
                awaitedCall.setRelease(number);
                if (!listed) {
                    addUnfinished(this);
                }
            }
        }

        public void passedBarrier() {
            // Pairs with the reads of awaitedCall in awaitTeam().
            awaitedCall.setRelease(0);
            spml.activity.note();
        }

        private void awaitMembers(long number) {
            for (int member = 0; number != 0 && member < members.size(); member++) {
                awaitMember(member, number);
            }
        }

        private void awaitMember(int member, long number) {
            if (knownFinished.length == 0 || knownFinished[member] < number) {
                for (long state = Waiter.START; lastFinishedBy(member) < number; ) {
                    state = waiter.idle(state, Waiter.ANY_PE);
                }
                // Pairs with the release in the member's finished(): what it wrote to dest is visible from here on.
                VarHandle.acquireFence();
                if (knownFinished.length != 0) {
                    knownFinished[member] = number;
                }
            }
        }

        private long lastFinishedBy(int member) {
            MemorySegment mapped = spml.mapped(region, member);
            if (mapped != null) {
                return Segments.getAcquire(mapped, offset);
            }
            spml.get(readBuffer, 0, region, offset, Long.BYTES, member);
            return readBuffer.segment().get(JAVA_LONG, 0);
        }

        /**
         * Waits for the members, or on a team across hosts only for that PE. Returns true if the team can leave the
         * list, and false if a later operation may have to wait for it again.
         */
        private boolean awaitTeam(int worldPe) {
            long number = awaitedCall.get();
            if (number != 0 && knownFinished.length != 0 && worldPe != Waiter.ANY_PE) {
                // Wait only for the target, because asking every member would cost a round trip each.
                int member = members.memberOf(worldPe);
                if (member >= 0) {
                    awaitMember(member, number);
                }
                return false;
            }
            awaitMembers(number);
            // Clear the flag before the reads below. A call that another thread enters after them then sees it cleared
            // and lists the team again, and a call that it entered before them keeps the team listed.
            listed = false;
            listed = inCall.get() != 0 || awaitedCall.get() != number;
            return !listed;
        }
    }

    private synchronized void addUnfinished(Progress team) {
        if (!team.listed) {
            team.listed = true;
            unfinishedTeams.add(team);
            health.setPeersFinished(false);
        }
    }

    /**
     * Checks the PE's health before a one-sided operation, and waits until the target may be accessed.
     * {@link Waiter#ANY_PE} stands for all PEs.
     */
    public void checkAccess(String call, int worldPe) {
        if (!health.isClear()) {
            health.checkNow(call);
            await(worldPe);
        }
    }

    /**
     * Returns once that PE, or every PE for {@link Waiter#ANY_PE}, has finished the collectives that this PE has
     * finished.
     */
    @OutOfLine
    public synchronized void await(int worldPe) {
        for (int i = unfinishedTeams.size() - 1; i >= 0; i--) {
            if (unfinishedTeams.get(i).awaitTeam(worldPe)) {
                unfinishedTeams.remove(i);
            }
        }
        health.setPeersFinished(unfinishedTeams.isEmpty());
    }
}
