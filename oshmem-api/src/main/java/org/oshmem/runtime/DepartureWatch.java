package org.oshmem.runtime;

import java.util.function.Supplier;
import org.oshmem.spi.Waiter;

/** The waiter for what only some PEs take part in. It fails the job if the member that it waits for has left. */
final class DepartureWatch implements Waiter, Backoff.Watch {
    private final Pe pe;
    private final Members members;
    private final Supplier<String> description;
    private final boolean blocks;

    DepartureWatch(Pe pe, Members members, String description) {
        this(pe, members, () -> description);
    }

    DepartureWatch(Pe pe, Members members, Supplier<String> description) {
        this(pe, members, description, true);
    }

    /** For a call that returns after each pause. The program may then end the wait itself, so it is part of no deadlock. */
    static DepartureWatch polled(Pe pe, Members members, String description) {
        return new DepartureWatch(pe, members, () -> description, false);
    }

    private DepartureWatch(Pe pe, Members members, Supplier<String> description, boolean blocks) {
        this.blocks = blocks;
        this.pe = pe;
        this.members = members;
        this.description = description;
    }

    @Override
    public long idle(long state, int member) {
        return pe.backoff().idle(state, member, this);
    }

    @Override
    public String describe() {
        return description.get();
    }

    @Override
    public boolean needsItsProgram() {
        return blocks;
    }

    @Override
    public int worldPe(int member) {
        return members.worldPe(member);
    }

    @Override
    public RuntimeException interrupted(Health health) {
        // The peer cannot finish without this PE.
        return health.fail(health.myPe(), "PE " + health.myPe() + " was interrupted in " + describe());
    }

    @Override
    public void inspect(int member, Backoff.LongWait wait) {
        StatusBoard.Status status =
                member == ANY_PE ? null : pe.world().control().board().read(worldPe(member));
        if (status != null && status.closing() && wait.confirms(member)) {
            throw TeamWaiter.left(pe.health(), worldPe(member), "job", pe.myPe(), describe());
        }
    }
}
