package org.oshmem.runtime.collective;

import static java.util.Objects.requireNonNull;

import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.oshmem.ElementType;
import org.oshmem.MemorySpace;
import org.oshmem.Op;
import org.oshmem.jvm.OutOfLine;
import org.oshmem.mca.McaException;
import org.oshmem.runtime.access.CompletionGuard;
import org.oshmem.runtime.algorithm.AlgorithmTable;
import org.oshmem.runtime.algorithm.TeamControl;
import org.oshmem.runtime.bootstrap.Topology;
import org.oshmem.runtime.health.Errors;
import org.oshmem.runtime.health.Health;
import org.oshmem.runtime.monitor.Monitors;
import org.oshmem.runtime.monitor.ObservedTeam;
import org.oshmem.runtime.transport.ContextRoutes;
import org.oshmem.runtime.transport.Router;
import org.oshmem.runtime.transport.SymmetricRegion;
import org.oshmem.runtime.transport.Transports;
import org.oshmem.runtime.util.Members;
import org.oshmem.runtime.util.Resources;
import org.oshmem.runtime.waiting.Backoff;
import org.oshmem.runtime.waiting.PeerWaiter;
import org.oshmem.runtime.waiting.WaitSubject;
import org.oshmem.spi.Collective;
import org.oshmem.spi.Group;
import org.oshmem.spi.Waiter;

/** What every call on a team goes through: calls run one at a time, are numbered, and go to the table's algorithm. */
public final class TeamCore implements Group {
    /** A context or an aggregator, which goes with its team unless it has gone before. */
    public interface Dependant {
        void release();

        /** Says what work would be lost if it were released now, or returns null if none. */
        default @Nullable String describeUnfinished() {
            return null;
        }
    }

    /** The world's {@link #id}. */
    public static final long WORLD = 0;

    /** Equal on all members, and unlike that of any other team of theirs. */
    public final long id;

    public final Health health;
    public final Members members;

    /** The team's own host memory. {@link TeamControl} takes its start. */
    public final SymmetricRegion region;

    public final Router spml;
    public final CollectiveCall call;
    public final PeerWaiter waiter;
    public final TeamControl control;
    public final CollectiveQueue queue;
    public final CompletionGuard.Progress progress;

    private final Transports transports;
    private final ContextRoutes routes;
    private final Topology topology;
    private final boolean isCrowded;
    private final Resources owned = new Resources();

    private final Set<Dependant> dependants = ConcurrentHashMap.newKeySet();

    /** 1 during a call. An AtomicBoolean would go through VarHandles, which are slow until they are compiled. */
    private final AtomicInteger inCall = new AtomicInteger();

    private @Nullable AlgorithmTable hostTable;
    private @Nullable Monitors monitors;
    private boolean comparesCalls;
    private boolean destroyed;

    /** The team takes over the region. */
    public TeamCore(TeamServices services, long id, Members members, SymmetricRegion region) {
        this.id = id;
        this.health = services.health();
        this.members = members;
        this.region = region;
        this.transports = services.transports();
        this.isCrowded = services.isCrowded();
        this.routes = services.routes();
        this.topology = services.topology();
        this.spml = routerFor(members);
        this.call = new CollectiveCall(id, members);
        this.waiter = PeerWaiter.ofCollectives(services.backoff(), members, id, call::toString);
        this.control = new TeamControl(members, id, region, spml, call::stamp, waiter);
        this.queue = new CollectiveQueue(health, services.backoff(), services.waits(), services.engine());
        Waiter afterCall = waiterAfterCall(services.backoff());
        this.progress = services.guard().new Progress(region, TeamControl.FINISHED, spml, members, afterCall, inCall);
        ownHostRegion(region);
        services.histories().add(call.history);
        owned.add(() -> services.histories().retire(call.history));
    }

    /** The waiter for a thread that has returned from a call, and now waits for the other members to finish it. */
    private Waiter waiterAfterCall(Backoff backoff) {
        return backoff.waiter(new WaitSubject() {
            @Override
            public String describe() {
                return "the end of " + call;
            }

            @Override
            public List<Long> teamIds() {
                return waiter.teamIds();
            }
        });
    }

    Router routerFor(Members some) {
        return new Router(routes, some);
    }

    /** Inside a collective call. */
    public void buildHostTable(AlgorithmTables tables) {
        monitors = tables.monitors();
        comparesCalls = tables.comparesCalls();
        hostTable = tables.create(this, MemorySpace.HOST, this::ownHostRegion, () -> {
            throw new McaException("only an algorithm for device arrays has a GPU");
        });
    }

    public void ownHostRegion(SymmetricRegion owns) {
        owned.add(() -> transports.get(MemorySpace.HOST).destroyRegion(owns));
    }

    /** Inside a collective call: makes a region that goes with the team. */
    SymmetricRegion createHostRegion(long bytes) {
        SymmetricRegion made = transports.get(MemorySpace.HOST).createRegion(control, bytes);
        ownHostRegion(made);
        return made;
    }

    /** Runs the action when the team goes, before those that were added earlier. */
    public void onRelease(Runnable action) {
        owned.add(action);
    }

    public void addDependant(Dependant dependant) {
        dependants.add(dependant);
    }

    public void removeDependant(Dependant dependant) {
        dependants.remove(dependant);
    }

    public Iterable<Dependant> dependants() {
        return dependants;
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
    public int worldPe(int member) {
        return members.worldPe(member);
    }

    @Override
    public int hostOf(int member) {
        return transports.get(MemorySpace.HOST).hostOf(members.worldPe(member));
    }

    @Override
    public int cacheOf(int member) {
        return topology.of(Topology.Level.CACHE, members.worldPe(member));
    }

    @Override
    public int numaOf(int member) {
        return topology.of(Topology.Level.NUMA, members.worldPe(member));
    }

    @Override
    public int socketOf(int member) {
        return topology.of(Topology.Level.SOCKET, members.worldPe(member));
    }

    @Override
    public int rackOf(int member) {
        return topology.of(Topology.Level.RACK, members.worldPe(member));
    }

    @Override
    public int islandOf(int member) {
        return transports.islandOf(members.worldPe(member));
    }

    @Override
    public boolean isCrowded() {
        return isCrowded;
    }

    @Override
    public boolean isMapped(MemorySpace space) {
        return space == MemorySpace.HOST ? region.isMappedByAll : transports.isOneIsland(members);
    }

    public boolean isDestroyed() {
        return destroyed;
    }

    /**
     * Inside a collective call, before freeing something that peers use. A peer's mapping outlives this PE's, so a
     * mapped team need not wait. That matters when an exception is closing resources on this PE alone.
     */
    public void awaitLastUseOfMemory() {
        if (!region.isMappedByAll) {
            control.barrier();
        }
    }

    /** Local; no member may use the team any more. */
    public void release() {
        destroyed = true;
        progress.passedBarrier();
        dependants.forEach(dependant -> owned.add(dependant::release));
        owned.close();
    }

    public void checkOpen(String name) {
        health.check(name);
        if (destroyed) {
            throw new IllegalStateException(Errors.at(name, health) + "the team is closed");
        }
    }

    public void checkMember(String name, String role, int member) {
        if (member < 0 || member >= members.size()) {
            throw Errors.badPe(name, health, role, member, members.size());
        }
    }

    /** Takes the team for one call, after {@link #checkOpen}. {@link #exit} gives it back. */
    @OutOfLine
    public void enter(String name) {
        queue.awaitEarlierCalls();
        take(name);
    }

    /** For a non-blocking call whose turn has come. */
    void take(String name) {
        // Pairs with the release in exit(), for a team that threads use in turn.
        if (!inCall.compareAndSet(0, 1)) {
            throw new IllegalStateException(Errors.at(name, health) + "another thread is in " + call
                    + " on this team; threads cannot share a team or an active set");
        }
    }

    public void exit() {
        inCall.setRelease(0); // pairs with the compare-and-set in enter()
    }

    /** Runs one of the runtime's own collective calls. Its description must be equal on all members. */
    public <R> R collectively(String description, Supplier<R> body) {
        checkOpen(description);
        enter(description);
        try {
            call.begin(description);
            return body.get();
        } finally {
            exit();
        }
    }

    public void collectively(String description, Runnable body) {
        collectively(description, () -> {
            body.run();
            return true;
        });
    }

    /** Makes the team's last call. A member that waits for this PE in another call will find out, and fail the job. */
    public void leave(Runnable farewell) {
        checkOpen("close");
        enter("close");
        try {
            call.beginClosing();
            farewell.run();
        } finally {
            exit();
        }
    }

    /** Whether the algorithm for such a call takes spans that are not symmetric. */
    public boolean takesAnySpans(Collective collective, ElementType<?> type, @Nullable Op op, long bytes) {
        return requireNonNull(hostTable).lookUp(collective, type, op, bytes).takesAnySpans();
    }

    /** The table's entry for such a call on the host, or null unless that can go in steps. */
    AlgorithmTable.@Nullable Entry entryInSteps(
            Collective collective, ElementType<?> type, @Nullable Op op, long bytes) {
        AlgorithmTable.Entry entry = requireNonNull(hostTable).lookUp(collective, type, op, bytes);
        return comparesCalls || entry.instances() == null ? null : entry;
    }

    boolean isMonitored() {
        return monitors != null;
    }

    /** Tells the monitors of a call that went in steps, and has just ended. */
    void report(AlgorithmTable.Entry entry, CollectiveCall ended, long startNanos) {
        if (monitors != null) {
            monitors.report(
                    new ObservedTeam(this, id, ended::number), entry.inLine().getFirst(), ended, startNanos);
        }
    }

    /** Runs the algorithm for the call that has begun. If it throws, the job fails: the members cannot finish alone. */
    @OutOfLine
    public void runOnHost(Collective collective) {
        try {
            requireNonNull(hostTable).lookUp(collective, call).algorithm().run(call);
        } catch (RuntimeException | Error e) {
            throw health.failBecauseOf(e);
        }
    }

    @Override
    public String toString() {
        return "team of " + nPes() + " PEs";
    }
}
