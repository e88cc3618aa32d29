package org.oshmem.runtime;

import static java.util.Objects.requireNonNull;

import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.oshmem.MemorySpace;
import org.oshmem.Team;
import org.oshmem.spi.Collective;
import org.oshmem.spi.Gpu;
import org.oshmem.spi.Group;
import org.oshmem.spi.Waiter;

/** What every call on a team goes through: one at a time, numbered, to the algorithm that the table gives. */
abstract class TeamCore implements Team, Group, Backoff.Watch {
    final Pe pe;
    final Pe.Foundation foundation;
    final Health health;
    final Members members;
    final SymmetricRegion region;
    final Router spml;
    final CollectiveCall call;
    final Stragglers.Progress progress;
    final Background background;

    /** What goes when the team does. */
    final Resources owned = new Resources();

    private final TeamControl control;
    private final AtomicBoolean inCall = new AtomicBoolean();
    private @Nullable AlgorithmTable hostTable;
    private @Nullable AlgorithmTable deviceTable;
    private boolean destroyed;

    /** Where the latest device collective went. The next must follow it, since they share scratch memory. */
    private Gpu.@Nullable Stream lastStream;

    TeamCore(Pe pe, Pe.Foundation foundation, Members members, SymmetricRegion region) {
        this.pe = pe;
        this.foundation = foundation;
        this.health = foundation.health();
        this.members = members;
        this.region = region;
        this.spml = new Router(pe.channels, members);
        this.call = new CollectiveCall(members.size());
        this.control = new TeamControl(members, region, spml, call, foundation);
        this.background = new Background(health, foundation.backoff());
        Waiter waiter = (state, member) -> foundation.backoff().idle(state, member, this);
        this.progress =
                health.stragglers().new Progress(region, TeamControl.FINISHED, spml, members.size(), waiter, inCall);
        Fabric fabric = foundation.fabrics().get(MemorySpace.HOST);
        owned.add(() -> fabric.destroyRegion(region));
    }

    /** Inside a collective call. */
    final void buildTable(MemorySpace space) {
        AlgorithmTable table = new AlgorithmTable(
                foundation.registry(),
                space,
                new AlgorithmTable.Tools(this, spml, waiter(), foundation.fabrics(), control, owned));
        if (space == MemorySpace.HOST) {
            hostTable = table;
        } else {
            deviceTable = table;
        }
    }

    final TeamControl control() {
        return control;
    }

    final TeamWaiter waiter() {
        return control.waiter();
    }

    @Override
    public final int myPe() {
        return members.myPe();
    }

    @Override
    public final int nPes() {
        return members.size();
    }

    @Override
    public final boolean isMapped(MemorySpace space) {
        return space == MemorySpace.HOST
                ? region.isMappedByAll
                : foundation.fabrics().isMapped(space);
    }

    final boolean isDestroyed() {
        return destroyed;
    }

    /** Local; no member may use the team any more. */
    final void release() {
        destroyed = true;
        progress.passedBarrier();
        owned.close();
    }

    final void checkOpen(String name) {
        health.check(name);
        if (destroyed) {
            throw new IllegalStateException(Errors.at(name, health) + "the team is closed");
        }
    }

    final void checkMember(String name, String role, int member) {
        if (member < 0 || member >= members.size()) {
            throw Errors.badPe(name, health, role, member, members.size());
        }
    }

    final void enter(String name) {
        checkOpen(name);
        background.awaitEarlierCalls();
        // Pairs with the release in exit(), for a team that threads use in turn.
        if (!inCall.compareAndSet(false, true)) {
            waitForInspection(name);
        }
    }

    private synchronized void waitForInspection(String name) {
        if (!inCall.compareAndSet(false, true)) {
            throw new IllegalStateException(Errors.at(name, health) + "another thread is in " + call + " on this team");
        }
    }

    final void exit() {
        inCall.setRelease(false);
    }

    /** Runs one of the runtime's own collective calls. Its description must be equal on all members. */
    final <R> R collectively(String description, Supplier<R> body) {
        enter(description);
        try {
            call.begin(description);
            return body.get();
        } finally {
            exit();
        }
    }

    final void collectively(String description, Runnable body) {
        collectively(description, () -> {
            body.run();
            return true;
        });
    }

    /** The last call. A wait in it says that this PE is leaving, so that no member waits for it in another. */
    final void leave(Runnable farewell) {
        enter("close");
        try {
            call.beginClosing();
            farewell.run();
        } finally {
            exit();
        }
    }

    @Override
    public final String describe() {
        return "the end of " + call;
    }

    /** Compares the latest call with the members', for a thread that has left it but waits for its effects. */
    @Override
    public final synchronized void inspect(int member, Backoff.LongWait wait) {
        if (!destroyed && inCall.compareAndSet(false, true)) {
            try {
                waiter().inspect(Waiter.ANY_PE, wait);
            } finally {
                exit();
            }
        }
    }

    /** Runs the algorithm for the call that has begun. If it throws, the job fails: the members cannot finish alone. */
    final void run(Collective collective, boolean onHost, Gpu.@Nullable Stream stream) {
        try {
            if (onHost) {
                requireNonNull(hostTable)
                        .lookUp(collective, call.bytes())
                        .algorithm()
                        .run(call);
            } else {
                runOnDevice(collective, stream);
            }
        } catch (RuntimeException | Error e) {
            throw health.failBecauseOf(e);
        }
    }

    /** Either kind of algorithm serves either kind of call: where they differ, the host waits for the stream. */
    private void runOnDevice(Collective collective, Gpu.@Nullable Stream userStream) {
        if (deviceTable == null) {
            buildTable(MemorySpace.DEVICE);
        }
        AlgorithmTable.Entry entry = requireNonNull(deviceTable).lookUp(collective, call.bytes());
        Gpu.Stream stream = userStream != null ? userStream : pe.device().defaultStream();
        if (lastStream != stream) {
            if (lastStream != null) {
                stream.follow(lastStream);
            }
            lastStream = stream;
            call.runOn(stream);
        }
        if (entry.streamOrdered()) {
            RuntimeDevice.awaitRoom(stream, waiter());
        } else {
            RuntimeDevice.awaitIdle(stream, waiter());
        }
        entry.algorithm().run(call);
        if (entry.streamOrdered() && userStream == null) {
            RuntimeDevice.awaitIdle(stream, waiter());
            health.checkNow("a collective"); // a failure also empties the stream
        }
    }
}
