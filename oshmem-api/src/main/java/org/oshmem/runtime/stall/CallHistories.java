package org.oshmem.runtime.stall;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.oshmem.runtime.waiting.WaitKind;
import org.oshmem.runtime.waiting.WaitRecord;

/** The {@link CallHistory} of each of a PE's teams, and of those that it has closed most recently. */
public final class CallHistories {
    /** A member that still waits on a team that was closed longer ago is found as a deadlock or a departure. */
    private static final int MAX_CLOSED = 256;

    private final Map<Long, CallHistory> byTeam = new HashMap<>();
    private final Deque<CallHistory> closed = new ArrayDeque<>();

    public synchronized void add(CallHistory history) {
        byTeam.put(history.teamId, history);
    }

    /** The team is gone. If it was closed, and did not just fail to be made, members may still ask about it. */
    public synchronized void retire(CallHistory history) {
        if (history.isClosing()) {
            closed.add(history);
        } else {
            byTeam.remove(history.teamId, history);
        }
        if (closed.size() > MAX_CLOSED) {
            CallHistory oldest = closed.remove();
            byTeam.remove(oldest.teamId, oldest);
        }
    }

    synchronized @Nullable CallHistory of(long teamId) {
        return byTeam.get(teamId);
    }

    /** That of the team in whose collective call the thread waits; null for any other wait. */
    @Nullable
    CallHistory ofCollective(WaitRecord wait) {
        return wait.kind == WaitKind.COLLECTIVE ? of(wait.teamIds.getFirst()) : null;
    }
}
