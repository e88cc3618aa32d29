package org.oshmem.runtime.collective;

import java.util.List;
import org.oshmem.runtime.health.Health;
import org.oshmem.runtime.util.Members;
import org.oshmem.runtime.waiting.Backoff;
import org.oshmem.runtime.waiting.WaitKind;
import org.oshmem.runtime.waiting.WaitSubject;
import org.oshmem.spi.Waiter;

/** The waiter of a team's collectives. It tells the stall detector which team's calls to compare. */
public final class TeamWaiter implements Waiter, WaitSubject {
    private final Members members;
    private final List<Long> teamIds;
    private final CollectiveCall call;
    private final Backoff backoff;

    TeamWaiter(Members members, long teamId, CollectiveCall call, Backoff backoff) {
        this.members = members;
        this.teamIds = List.of(teamId);
        this.call = call;
        this.backoff = backoff;
    }

    @Override
    public long idle(long state, int member) {
        return backoff.idle(state, member, this);
    }

    @Override
    public String describe() {
        return call.toString();
    }

    @Override
    public WaitKind kind() {
        return WaitKind.COLLECTIVE;
    }

    @Override
    public List<Long> teamIds() {
        return teamIds;
    }

    @Override
    public int worldPe(int member) {
        return members.worldPe(member);
    }

    @Override
    public RuntimeException interrupted(Health health) {
        // The other members cannot finish the call without this one.
        return health.fail(health.myPe(), "PE " + health.myPe() + " was interrupted in " + call);
    }

    /** The waiter for a thread that has returned from a call, and now waits for the other members to finish it. */
    Waiter afterCall() {
        return backoff.waiter(new WaitSubject() {
            @Override
            public String describe() {
                return "the end of " + call;
            }

            @Override
            public List<Long> teamIds() {
                return teamIds;
            }
        });
    }
}
