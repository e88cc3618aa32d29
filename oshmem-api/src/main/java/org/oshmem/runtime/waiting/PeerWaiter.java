package org.oshmem.runtime.waiting;

import java.util.function.Supplier;
import org.oshmem.runtime.health.Health;
import org.oshmem.runtime.util.Members;
import org.oshmem.spi.Waiter;

/** The waiter for what only some members take part in: messages, locks and aggregators. */
public final class PeerWaiter implements Waiter, WaitSubject {
    private final Backoff backoff;
    private final Members members;
    private final WaitKind kind;
    private final Supplier<String> description;

    /** {@code kind} is {@link WaitKind#PEER} or {@link WaitKind#POLLED_PEER}. */
    public PeerWaiter(Backoff backoff, Members members, WaitKind kind, Supplier<String> description) {
        this.backoff = backoff;
        this.members = members;
        this.kind = kind;
        this.description = description;
    }

    @Override
    public long idle(long state, int member) {
        return backoff.idle(state, member, this);
    }

    @Override
    public String describe() {
        return description.get();
    }

    @Override
    public WaitKind kind() {
        return kind;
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
}
