package org.oshmem.runtime.stall;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;
import org.oshmem.runtime.health.Health;
import org.oshmem.runtime.util.Members;
import org.oshmem.runtime.waiting.WaitRecord;
import org.oshmem.spi.Waiter;

/**
 * Asks the PE that a long wait is for whether it can still come. It cannot if it has made a different collective call,
 * or if it has left the job. Both are facts that no late message and no other thread can change.
 */
final class PeerCheck {
    private static final long MAX_INTERVAL_NANOS = 250_000_000;

    /** A wait for no member in particular asks this many at a time, and others the next time. */
    private static final int MAX_MEMBERS_ASKED = 16;

    private record Check(WaitRecord record, @Nullable CallHistory team) {}

    private final RollCall rollCall;
    private final CallHistories histories;
    private final StallLimits limits;
    private final Health health;
    private final Deque<Check> due = new ArrayDeque<>();

    /** The PEs whose programs have closed, and whose messages have all arrived. */
    private final Set<Integer> departedHosts = new HashSet<>();

    /** Those of them whose GPUs have finished too. */
    private final Set<Integer> departed = new HashSet<>();

    /** For each wait for such a PE: whether it has been checked since that was known. */
    private final Map<WaitRecord, BooleanSupplier> doomed = new HashMap<>();

    private long rounds;
    private long roundNanos;

    PeerCheck(RollCall rollCall, CallHistories histories, StallLimits limits, Health health) {
        this.rollCall = rollCall;
        this.histories = histories;
        this.limits = limits;
        this.health = health;
    }

    /**
     * Asks the next question, if one is due. A PE that is leaving waits for others that are, and they still act.
     *
     * @param quietNanos for how long no PE is known to have done anything that could change an answer
     */
    void askIfDue(List<WaitRecord> waits, long nowNanos, long quietNanos, boolean isLeaving) {
        if (due.isEmpty()
                && !waits.isEmpty()
                && (rounds == 0 || nowNanos - roundNanos >= interval(waits.getLast(), quietNanos))) {
            rounds++;
            roundNanos = nowNanos;
            for (WaitRecord wait : waits) {
                for (long teamId : wait.teamIds) {
                    due.add(new Check(wait, histories.of(teamId)));
                }
                if (wait.teamIds.isEmpty() && wait.needsAwaitedPe()) {
                    due.add(new Check(wait, null));
                }
            }
        }
        Check next = due.poll();
        if (next != null && waits.contains(next.record())) {
            ask(
                    next.record(),
                    next.team(),
                    limits.endsDeadlocks() && !isLeaving && next.record().needsAwaitedPe());
        }
    }

    private static long interval(WaitRecord newest, long quietNanos) {
        return Math.min(newest.waitedNanos() / 2, Math.max(MAX_INTERVAL_NANOS, quietNanos * 3 / 4));
    }

    private void ask(WaitRecord wait, @Nullable CallHistory team, boolean mayHaveLeft) {
        if (team == null && !mayHaveLeft) {
            return;
        }
        CallStatus mine = team == null ? CallStatus.unknown() : team.status(0);
        rollCall.ask(
                mayHaveLeft ? Question.Purpose.DEPARTURE : Question.Purpose.CALLS,
                team == null ? Question.NO_TEAM : team.teamId,
                mine.latest(),
                team == null || wait.awaited != Waiter.ANY_PE ? List.of(wait.awaited) : nextMembers(team.members),
                limits.patienceNanos(wait),
                answers -> answers.forEach((pe, answer) -> {
                    if (team != null) {
                        compare(team, mine, pe, answer.calls());
                    }
                    if (mayHaveLeft && answer.hasHostLeft()) {
                        departedHosts.add(pe);
                    }
                    if (mayHaveLeft && answer.hasLeft()) {
                        departed.add(pe);
                    }
                }));
    }

    private List<Integer> nextMembers(Members members) {
        List<Integer> pes = new ArrayList<>();
        int others = members.size() - 1;
        for (int i = 0; i < Math.min(others, MAX_MEMBERS_ASKED); i++) {
            long ahead = 1 + ((rounds - 1) * MAX_MEMBERS_ASKED + i) % others;
            pes.add(members.worldPe((int) ((members.myPe() + ahead) % members.size())));
        }
        return pes;
    }

    /** Asking the awaited member is enough: along a chain of waiting members, some two neighbours differ. */
    private void compare(CallHistory team, CallStatus mine, int peer, CallStatus theirs) {
        int me = health.myPe();
        String what = team.members.isWorld() ? "job" : "team";
        if (theirs.latest() == CallStatus.UNKNOWN) {
            return;
        }
        if (theirs.isClosing() && !mine.isClosing() && theirs.latest() <= mine.latest()) {
            failForLeaving(peer, what, me, mine.text());
        } else if (mine.isClosing() && !theirs.isClosing() && mine.latest() <= theirs.latest()) {
            failForLeaving(me, what, peer, theirs.text());
        } else if (mine.latest() == theirs.latest()
                ? differ(mine.latestStamp(), theirs.latestStamp())
                : mine.isClosing() && theirs.isClosing()) {
            health.failQuietly(
                    Math.max(me, peer),
                    "collective calls differ: PE " + me + " called " + mine.text() + " and PE " + peer + " called "
                            + theirs.text()
                            + (mine.text().equals(theirs.text()) ? ", after different earlier calls" : ""));
        } else if (theirs.latest() > mine.latest() && differ(mine.latestStamp(), theirs.askedStamp())) {
            failForGoingOn(me, mine, peer, theirs);
        } else if (theirs.latest() < mine.latest() && differ(team.stampOf(theirs.latest()), theirs.latestStamp())) {
            failForGoingOn(peer, theirs, me, mine);
        }
    }

    private static boolean differ(long stamp, long other) {
        return stamp != 0 && other != 0 && stamp != other;
    }

    /** The root of a broadcast does not wait for its readers, so it may be calls ahead before it stops. */
    private void failForGoingOn(int behind, CallStatus behindCalls, int ahead, CallStatus aheadCalls) {
        health.failQuietly(
                ahead,
                "collective calls differ: PE " + behind + " called " + behindCalls.text() + ", but PE " + ahead
                        + " made another call and has gone on to " + aheadCalls.text());
    }

    private void failForLeaving(int leaver, String what, int stayer, String call) {
        health.failQuietly(
                leaver,
                "PE " + leaver + " left the " + what + " (ended early or threw) while PE " + stayer
                        + " waits for it in " + call);
    }

    /** Whether a wait for a PE that has left is to be checked once more. */
    boolean hasDoomedWaits() {
        return !doomed.isEmpty();
    }

    /** Fails the job if a wait goes on although all that the awaited PE will ever send has arrived. */
    void endWaitsForDeparted(List<WaitRecord> waits, boolean isLeaving) {
        if (departedHosts.isEmpty() || isLeaving) {
            return;
        }
        doomed.keySet().retainAll(waits);
        for (WaitRecord wait : waits) {
            if (wait.needsAwaitedPe()
                    && (wait.isOnGpu() ? departed : departedHosts).contains(wait.awaited)
                    && doomed.computeIfAbsent(wait, WaitRecord::nextCheck).getAsBoolean()) {
                failForLeaving(wait.awaited, "job", health.myPe(), String.valueOf(wait.call));
            }
        }
    }
}
