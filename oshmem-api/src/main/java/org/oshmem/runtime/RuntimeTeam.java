package org.oshmem.runtime;

import static java.util.Objects.requireNonNull;

import java.lang.foreign.MemorySegment;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;
import org.oshmem.Aggregator;
import org.oshmem.Context;
import org.oshmem.ContextOption;
import org.oshmem.MemorySpace;
import org.oshmem.MessageGroup;
import org.oshmem.NonBlockingTeam;
import org.oshmem.OutOfSymmetricMemoryException;
import org.oshmem.ShmemException;
import org.oshmem.Span;
import org.oshmem.Symmetric;
import org.oshmem.Team;
import org.oshmem.TeamGrid;
import org.oshmem.device.DeviceStream;
import org.oshmem.device.StreamTeam;
import org.oshmem.mca.McaException;
import org.oshmem.runtime.mca.Rule;
import org.oshmem.spi.Segments;
import org.oshmem.spi.Waiter;

/** A team: how it is made, split and destroyed, and what hangs off it. */
final class RuntimeTeam extends TeamCollectives {
    /** Where the parts of a team's own region lie. {@link TeamControl} comes first. */
    private record Layout(long counts, long headers, long messages, long blocks, long rollCall, long bytes) {
        static Layout of(int size, boolean isWorld) {
            long counts = TeamControl.bytes(size);
            long headers = counts + Bytes.roundUp(countsBytes(size), Segments.FLAG_SPACING);
            long messages = headers + Bytes.roundUp(VariableAlltoall.headerBytes(size), Segments.FLAG_SPACING);
            long blocks = messages + Messages.bytes(size);
            long rollCall = Bytes.roundUp(blocks + Messages.bytes(size), Segments.FLAG_SPACING);
            return new Layout(
                    counts,
                    headers,
                    messages,
                    blocks,
                    rollCall,
                    Bytes.roundUp(rollCall + (isWorld ? RollCall.bytes(size) : 0), Heap.PAGE));
        }
    }

    private record Grid(Team x, Team y) implements TeamGrid {}

    private final Layout layout;
    private final boolean predefined;
    private long children;

    /** Contexts and aggregators, each with what releases it. */
    private final Map<Object, Runnable> dependants = new ConcurrentHashMap<>();

    // Made on first use; their memory is there from the start.
    private volatile @Nullable Messages messages;
    private @Nullable VariableAlltoall variable;

    private RuntimeTeam(
            Pe pe,
            Pe.Foundation foundation,
            long id,
            Members members,
            SymmetricRegion region,
            Layout layout,
            boolean predefined) {
        super(pe, foundation, id, members, region, layout.counts());
        this.layout = layout;
        this.predefined = predefined;
        owned.add(() -> dependants.values().forEach(Runnable::run));
        owned.add(() -> pe.teams().remove(this));
        pe.teams().add(this);
        if (id == WORLD) {
            foundation.sentinel().attach(region, layout.rollCall(), spml, members);
            owned.add(foundation.sentinel()::detach);
        }
    }

    /**
     * Makes teams of disjoint groups of an exchange's members, all of which must call.
     *
     * @param chosen this PE's group, in the new order; if this PE is not in it, it gets null
     */
    static @Nullable RuntimeTeam create(
            Pe pe,
            Pe.Foundation foundation,
            Exchange exchange,
            long id,
            int[] chosen,
            @Nullable Members members,
            boolean predefined) {
        Layout layout = Layout.of(Math.max(1, chosen.length), id == WORLD);
        SymmetricRegion region = foundation
                .fabrics()
                .get(MemorySpace.HOST)
                .createRegion(exchange, members == null ? new int[0] : chosen, layout.bytes(), Heap.PAGE);
        RuntimeTeam team = members == null
                ? null
                : new RuntimeTeam(pe, foundation, id, members, requireNonNull(region), layout, predefined);
        RuntimeException failure = null;
        try {
            if (team != null) {
                team.collectively("the making of a team", team::equip);
            }
        } catch (McaException | OutOfSymmetricMemoryException e) {
            failure = e;
        }
        String problem = exchange.firstProblem(failure == null ? null : failure.getMessage());
        if (problem != null) {
            if (team != null) {
                team.release();
            }
            throw failure != null ? failure : new ShmemException("a team cannot be made: " + problem);
        }
        return team;
    }

    private void equip() {
        buildHostTable();
        RuntimeDevice device = pe.deviceIfOpen();
        // On some member, another thread may be opening the device just now.
        if (id != ACTIVE_SET && !control().anyOf(device == null) && device != null) {
            device.teams.open(control(), Members.strided(0, 1, nPes()), this);
        }
    }

    /** Inside a collective call. */
    @Nullable
    RuntimeTeam createChild(int[] chosen, boolean isPredefined) {
        return createChild(chosen, isPredefined, foundation);
    }

    private @Nullable RuntimeTeam createChild(int[] chosen, boolean isPredefined, Pe.Foundation ground) {
        control().barrier();
        if (members.isWorld()) {
            pe.reclaimClosedTeams();
        }
        long childId = Hash.of(id, ++children) >>> 2;
        return create(pe, ground, control(), childId, chosen, members.select(chosen), isPredefined);
    }

    /** A team of the same members, whose algorithms these rules choose ahead of the job's. Collective. */
    RuntimeTeam copyWith(List<Rule> rules) {
        return collectively(
                "a copy of the team",
                () -> requireNonNull(createChild(Members.strided(0, 1, nPes()), false, foundation.withRules(rules))));
    }

    @Override
    public Optional<Team> splitStrided(int start, int stride, int size) {
        String name = "splitStrided(" + start + ", " + stride + ", " + size + ")";
        checkOpen(name);
        if (size < 1 || (stride == 0 && size > 1)) {
            throw new IllegalArgumentException(Errors.at(name, health)
                    + (size < 1 ? "the size must be at least 1" : "a stride of 0 needs a size of 1"));
        }
        checkMember(name, "the first member", start);
        checkMember(
                name,
                "the last member",
                Math.clamp(start + (size - 1L) * stride, Integer.MIN_VALUE, Integer.MAX_VALUE));
        return collectively(
                name, () -> Optional.<Team>ofNullable(createChild(Members.strided(start, stride, size), false)));
    }

    @Override
    public TeamGrid split2d(int xRange) {
        String name = "split2d(" + xRange + ")";
        checkOpen(name);
        if (xRange < 1) {
            throw new IllegalArgumentException(Errors.at(name, health) + "xRange must be at least 1");
        }
        int width = Math.min(xRange, nPes());
        int x = myPe() % width;
        int rowStart = myPe() - x;
        return collectively(name, () -> {
            RuntimeTeam row = requireNonNull(
                    createChild(Members.strided(rowStart, 1, Math.min(width, nPes() - rowStart)), false));
            try {
                return new Grid(
                        row,
                        requireNonNull(createChild(Members.strided(x, width, Math.ceilDiv(nPes() - x, width)), false)));
            } catch (ShmemException e) {
                row.release();
                throw e;
            }
        });
    }

    @Override
    public int translatePe(int member, Team other) {
        RuntimeTeam target = (RuntimeTeam) requireNonNull(other, "translatePe: other");
        checkOpen("translatePe");
        target.checkOpen("translatePe");
        if (target.pe != pe) {
            throw new IllegalArgumentException(
                    Errors.at("translatePe", health) + "the other team belongs to another PE or job: " + target.pe);
        }
        return member < 0 || member >= nPes() ? -1 : target.members.memberOf(members.worldPe(member));
    }

    @Override
    public void close() {
        if (predefined) {
            throw new IllegalStateException(
                    Errors.at("close", health) + "the world and shared teams last as long as the job");
        }
        if (!isDestroyed() && !health.isClosed() && !health.hasReportedFailure()) {
            leave(() -> {
                foundation.fabrics().quiet();
                health.stragglers().await(Waiter.ANY_PE);
                control().board().post(call.status());
                awaitLastUseOfMemory();
                release();
            });
        }
    }

    /**
     * Before freeing something that peers use. A peer's mapping outlives this PE's, so a mapped team need not wait. That
     * matters when an exception is closing resources on this PE alone.
     */
    void awaitLastUseOfMemory() {
        if (!region.isMappedByAll) {
            control().barrier();
        }
    }

    /** Tells members that this PE will make no more calls here. */
    void announceLeaving() {
        leave(() -> control().board().post(call.status()));
    }

    @Override
    public Context createContext(ContextOption... options) {
        checkOpen("createContext");
        Arrays.stream(options).forEach(option -> requireNonNull(option, "createContext: option"));
        RuntimeContext context = new RuntimeContext(this);
        dependants.put(context, context::release);
        return context;
    }

    @Override
    public Aggregator aggregator(int itemWords) {
        RuntimeAggregator aggregator = RuntimeAggregator.create(this, itemWords);
        dependants.put(aggregator, aggregator::release);
        return aggregator;
    }

    void forget(Object dependant) {
        dependants.remove(dependant);
    }

    @Override
    public Optional<MemorySegment> ptr(Symmetric<?> symmetric, int member) {
        SymmetricArray<?> array = (SymmetricArray<?>) requireNonNull(symmetric, "ptr: array");
        checkOpen("ptr");
        array.checkUsable("ptr", "the array", health);
        checkMember("ptr", "the PE", member);
        if (member == myPe()) {
            return Optional.ofNullable(array.elements);
        }
        return Optional.ofNullable(array.region.peers[members.worldPe(member)])
                .map(peer -> peer.asSlice(array.offset, array.length << array.shift));
    }

    @Override
    public MessageGroup exchange() {
        return exchange(null);
    }

    MessageGroup exchange(@Nullable RuntimeStream stream) {
        checkOpen("exchange");
        Messages known = messages;
        return (known != null ? known : openMessages()).newGroup(stream);
    }

    private synchronized Messages openMessages() {
        Messages known = messages;
        if (known == null) {
            known = new Messages(this, layout.messages(), null, onDevice::messages);
            messages = known;
        }
        return known;
    }

    @Override
    public <T> void alltoallv(Span<T> dest, long[] recvCounts, Span<T> source, long[] sendCounts) {
        VariableAlltoall.check(this, (View<T>) dest, recvCounts, (View<T>) source, sendCounts);
        enter("alltoallv");
        try {
            if (variable == null) {
                variable = new VariableAlltoall(this, layout.headers(), layout.blocks());
            }
            variable.run((View<T>) dest, recvCounts, (View<T>) source, sendCounts);
            progress.finished(call.number(), true);
        } finally {
            exit();
        }
    }

    @Override
    public NonBlockingTeam nonBlocking() {
        checkOpen("nonBlocking");
        return new BackgroundTeam(this);
    }

    @Override
    public StreamTeam on(DeviceStream stream) {
        checkOpen("on");
        return RuntimeStream.of(stream, "on", pe).viewOf(this);
    }

    @Override
    public String toString() {
        return "team of " + nPes() + " PEs";
    }
}
