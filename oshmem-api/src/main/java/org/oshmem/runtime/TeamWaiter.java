package org.oshmem.runtime;

import org.oshmem.JobFailedException;
import org.oshmem.spi.Waiter;

/** The waiter of a team's collectives. A long wait compares this PE's call with that of the member it waits for. */
final class TeamWaiter implements Waiter, Backoff.Watch {
    private final Members members;
    private final long teamId;
    private final CollectiveCall call;
    private final StatusBoard board;
    private final Health health;
    private final Backoff backoff;

    TeamWaiter(Members members, long teamId, CollectiveCall call, StatusBoard board, Health health, Backoff backoff) {
        this.members = members;
        this.teamId = teamId;
        this.call = call;
        this.board = board;
        this.health = health;
        this.backoff = backoff;
    }

    @Override
    public long idle(long state, int pe) {
        return backoff.idle(state, pe, this);
    }

    @Override
    public String describe() {
        return call.toString();
    }

    @Override
    public boolean needsItsProgram() {
        return true;
    }

    @Override
    public Wait.TeamCall teamCall() {
        return new Wait.TeamCall(teamId, call.number(), members);
    }

    @Override
    public int worldPe(int pe) {
        return members.worldPe(pe);
    }

    @Override
    public RuntimeException interrupted(Health own) {
        // The other members cannot finish the call without this one.
        return own.fail(own.myPe(), "PE " + own.myPe() + " was interrupted in " + call);
    }

    /** One look is enough: along a chain of waiting members, some two neighbours differ. */
    @Override
    public void inspect(int pe, Backoff.LongWait wait) {
        StatusBoard.Status mine = call.status();
        board.post(mine);
        for (int member = pe == ANY_PE ? 0 : pe; member <= (pe == ANY_PE ? members.size() - 1 : pe); member++) {
            StatusBoard.Status theirs = board.read(member);
            if (theirs != null) {
                compare(mine, members.worldPe(member), theirs);
                if (pe != ANY_PE && theirs.number() > mine.number() && wait.confirms(pe)) {
                    // A root does not wait for its readers, so it may be calls ahead before it stops.
                    throw health.fail(
                            worldPe(pe),
                            "collective calls differ: PE " + health.myPe() + " called " + mine.text() + ", but PE "
                                    + worldPe(pe) + " made another call and has gone on to " + theirs.text());
                }
            }
        }
    }

    private void compare(StatusBoard.Status mine, int peer, StatusBoard.Status theirs) {
        int me = health.myPe();
        if (theirs.closing() && !mine.closing() && theirs.number() <= mine.number()) {
            throw left(health, peer, members.isWorld() ? "job" : "team", me, mine.text());
        }
        if (mine.closing() && !theirs.closing() && mine.number() <= theirs.number()) {
            throw left(health, me, members.isWorld() ? "job" : "team", peer, theirs.text());
        }
        if (mine.number() == theirs.number() ? mine.stamp() != theirs.stamp() : mine.closing() && theirs.closing()) {
            String calls = "PE " + me + " called " + mine.text() + " and PE " + peer + " called " + theirs.text();
            throw health.fail(
                    Math.max(me, peer),
                    "collective calls differ: " + calls
                            + (mine.text().equals(theirs.text()) ? ", after different earlier calls" : ""));
        }
    }

    static JobFailedException left(Health health, int leaver, String what, int stayer, String call) {
        return health.fail(leaver, leftText(leaver, what, stayer, call));
    }

    static String leftText(int leaver, String what, int stayer, String call) {
        return "PE " + leaver + " left the " + what + " (ended early or threw) while PE " + stayer + " waits for it in "
                + call;
    }
}
