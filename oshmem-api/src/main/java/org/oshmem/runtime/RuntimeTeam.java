package org.oshmem.runtime;

import static java.util.Objects.requireNonNull;

import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.oshmem.MemorySpace;
import org.oshmem.Symmetric;
import org.oshmem.Team;
import org.oshmem.device.DeviceStream;
import org.oshmem.device.StreamTeam;
import org.oshmem.spi.Collective;
import org.oshmem.spi.Gpu;
import org.oshmem.spi.Group;
import org.oshmem.spi.Region;
import org.oshmem.spi.Waiter;

/** A team: it checks a collective's arguments, looks up the algorithm and runs it. */
final class RuntimeTeam implements Team, Group {
    private final Pe pe;
    private final Pe.Foundation foundation;
    private final Health health;
    private final Members members;
    private final Router spml;
    private final CollectiveCall call = new CollectiveCall();
    private final TeamControl control;
    private final Stragglers.Progress progress;
    private final AtomicBoolean inCall = new AtomicBoolean();
    private @Nullable AlgorithmTable hostTable;
    private @Nullable AlgorithmTable deviceTable;

    /** Where the latest device collective went. The next must follow it, since they share scratch memory. */
    private Gpu.@Nullable Stream lastStream;

    RuntimeTeam(Pe pe, Pe.Foundation foundation, Members members, Region controlRegion) {
        this.pe = pe;
        this.foundation = foundation;
        this.health = foundation.health();
        this.members = members;
        this.spml = new Router(pe.channels, members);
        this.control = new TeamControl(members, controlRegion, spml, call, foundation);
        this.progress = health.stragglers()
        .new Progress(
                controlRegion,
                TeamControl.FINISHED,
                spml,
                members.size(),
                foundation.backoff().waiter("the end of a collective"),
                inCall);
    }

    /** Inside a collective call. */
    void buildTable(MemorySpace space) {
        AlgorithmTable table = new AlgorithmTable(
                foundation.registry(),
                space,
                new AlgorithmTable.Tools(this, spml, waiter(), foundation.fabrics(), control));
        if (space == MemorySpace.HOST) {
            hostTable = table;
        } else {
            deviceTable = table;
        }
    }

    TeamControl control() {
        return control;
    }

    TeamWaiter waiter() {
        return control.waiter();
    }

    @Override
    public int myPe() {
        return members.myPe();
    }

    @Override
    public int nPes() {
        return members.size();
    }

    @Override
    public boolean isMapped(MemorySpace space) {
        return foundation.fabrics().isMapped(space);
    }

    private void enter(String name) {
        health.check(name);
        // Pairs with the release in exit(), for a team that threads use in turn.
        if (!inCall.compareAndSet(false, true)) {
            throw new IllegalStateException(Errors.at(name, health) + "another thread is in " + call + " on this team");
        }
    }

    private void exit() {
        inCall.setRelease(false);
    }

    /** Runs one of the runtime's own collective calls. Its description must be equal on all members. */
    <R> R collectively(String description, Supplier<R> body) {
        enter(description);
        try {
            call.begin(description);
            return body.get();
        } finally {
            exit();
        }
    }

    void collectively(String description, Runnable body) {
        collectively(description, () -> {
            body.run();
            return true;
        });
    }

    /** The last call. A wait in it says that this PE is leaving, so that no member waits for it in another. */
    void leave(Runnable farewell) {
        enter("close");
        try {
            call.beginClosing();
            farewell.run();
        } finally {
            exit();
        }
    }

    /** Compares the latest call with the members', for a thread that waits for a stream. */
    void inspectLatestCall(Backoff.LongWait wait) {
        if (inCall.compareAndSet(false, true)) {
            try {
                waiter().inspect(Waiter.ANY_PE, wait);
            } finally {
                exit();
            }
        }
    }

    void sync(String name) {
        enter(name);
        try {
            call.begin(name);
            requireNonNull(hostTable).lookUp(Collective.BARRIER, 0).algorithm().run(call);
            progress.passedBarrier();
        } catch (RuntimeException | Error e) {
            throw health.failBecauseOf(e);
        } finally {
            exit();
        }
    }

    @Override
    public <T> void alltoall(Symmetric<T> dest, Symmetric<T> source, long count) {
        alltoalls("alltoall", dest, source, 1, 1, count, null);
    }

    @Override
    public <T> void alltoalls(Symmetric<T> dest, Symmetric<T> source, long destStride, long sourceStride, long count) {
        alltoalls("alltoalls", dest, source, destStride, sourceStride, count, null);
    }

    <T> void alltoalls(
            String name,
            Symmetric<T> dest,
            Symmetric<T> source,
            long destStride,
            long sourceStride,
            long count,
            Gpu.@Nullable Stream stream) {
        SymmetricArray<T> to = (SymmetricArray<T>) requireNonNull(dest, "dest");
        SymmetricArray<T> from = (SymmetricArray<T>) requireNonNull(source, "source");
        Operands.checkPair(name, health, to, from, stream != null);
        long elements = Operands.total(name, health, count, members.size());
        to.checkStrided(name, "dest", health, destStride, 1, elements);
        from.checkStrided(name, "source", health, sourceStride, 1, elements);
        Operands.checkApart(name, health, to, destStride, elements, from, sourceStride, elements);
        enter(name);
        try {
            call.begin(name, to, from, destStride, sourceStride, count);
            run(destStride == 1 && sourceStride == 1 ? Collective.ALLTOALL : Collective.ALLTOALLS, to, stream);
        } catch (RuntimeException | Error e) {
            throw health.failBecauseOf(e); // the members cannot finish a call that this one abandoned
        } finally {
            exit();
        }
    }

    private void run(Collective collective, SymmetricArray<?> dest, Gpu.@Nullable Stream stream) {
        if (dest.elements != null) {
            requireNonNull(hostTable)
                    .lookUp(collective, call.bytes())
                    .algorithm()
                    .run(call);
        } else {
            runOnDevice(requireNonNull(deviceTable).lookUp(collective, call.bytes()), stream);
        }
        progress.finished(call.number());
    }

    /** Either kind of algorithm serves either kind of call: where they differ, the host waits for the stream. */
    private void runOnDevice(AlgorithmTable.Entry entry, Gpu.@Nullable Stream userStream) {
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

    @Override
    public StreamTeam on(DeviceStream stream) {
        return ((RuntimeStream) requireNonNull(stream, "on: stream")).viewOf(this, health);
    }

    @Override
    public String toString() {
        return "team of " + nPes() + " PEs";
    }
}
