package org.oshmem.runtime.team;

import static java.util.Objects.requireNonNull;

import java.lang.foreign.MemorySegment;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import org.oshmem.Aggregator;
import org.oshmem.Codec;
import org.oshmem.Context;
import org.oshmem.ContextOption;
import org.oshmem.MessageGroup;
import org.oshmem.NonBlockingTeam;
import org.oshmem.ShmemException;
import org.oshmem.Span;
import org.oshmem.Symmetric;
import org.oshmem.Team;
import org.oshmem.TeamGrid;
import org.oshmem.ValueTeam;
import org.oshmem.device.DeviceStream;
import org.oshmem.device.StreamTeam;
import org.oshmem.runtime.access.ContextCore;
import org.oshmem.runtime.collective.AlgorithmTables;
import org.oshmem.runtime.collective.CollectiveCall;
import org.oshmem.runtime.collective.Collectives;
import org.oshmem.runtime.collective.TeamCore;
import org.oshmem.runtime.device.DeviceTeam;
import org.oshmem.runtime.device.TeamOnDevice;
import org.oshmem.runtime.health.Errors;
import org.oshmem.runtime.health.Health;
import org.oshmem.runtime.mca.Registry;
import org.oshmem.runtime.mca.Rule;
import org.oshmem.runtime.memory.AbstractSpan;
import org.oshmem.runtime.memory.SymmetricArray;
import org.oshmem.runtime.message.DeviceMessages;
import org.oshmem.runtime.message.HandledAggregator;
import org.oshmem.runtime.message.Messages;
import org.oshmem.runtime.message.RuntimeAggregator;
import org.oshmem.runtime.message.RuntimeCodec;
import org.oshmem.runtime.message.VariableAlltoall;
import org.oshmem.runtime.transport.Transports;
import org.oshmem.runtime.util.Hash;
import org.oshmem.runtime.util.Log;
import org.oshmem.runtime.util.Members;
import org.oshmem.spi.Collective;
import org.oshmem.spi.Waiter;

/** A team as the program sees it. It splits and closes itself, and hands all other calls to its parts. */
public final class RuntimeTeam extends TeamCollectives implements DeviceTeam {
    private record Grid(Team x, Team y) implements TeamGrid {}

    public final TeamCore core;

    final TeamMessages messages;

    private final TeamFactory factory;
    private final TeamLayout layout;
    private final AlgorithmTables tables;
    private final TeamOnDevice onDevice;
    private final DeviceMessages deviceMessages;
    private final Health health;
    private final boolean canBeClosed;
    private long children;

    /** Made on first use; its memory is there from the start. */
    private @Nullable VariableAlltoall variable;

    RuntimeTeam(
            TeamFactory factory,
            TeamCore core,
            TeamLayout layout,
            AlgorithmTables tables,
            TeamOnDevice onDevice,
            boolean canBeClosed) {
        super(new Collectives(core, layout.counts(), onDevice.blockingCollectives()));
        this.factory = factory;
        this.core = core;
        this.layout = layout;
        this.tables = tables;
        this.onDevice = onDevice;
        this.deviceMessages = onDevice.blockingMessages();
        this.messages = new TeamMessages(core, layout, factory.messageServices());
        this.health = core.health;
        this.canBeClosed = canBeClosed;
    }

    /** Inside the team's first call. */
    void equip() {
        core.buildHostTable(tables);
        onDevice.equip();
    }

    public Registry registry() {
        return tables.registry();
    }

    @Override
    public TeamOnDevice onDevice() {
        return onDevice;
    }

    @Override
    public Collectives collectives() {
        return collectives;
    }

    @Override
    public int myPe() {
        return core.myPe();
    }

    @Override
    public int nPes() {
        return core.nPes();
    }

    // Making and closing teams

    /** Inside a collective call. */
    private @Nullable RuntimeTeam createChild(int[] chosen, TeamFactory.Kind kind, AlgorithmTables algorithms) {
        core.control.barrier();
        if (core.members.isWorld()) {
            factory.device.reclaimClosedTeams();
        }
        return factory.create(core.control, Hash.of(core.id, ++children) >>> 2, kind, chosen, algorithms);
    }

    private @Nullable RuntimeTeam split(int[] chosen) {
        return createChild(chosen, TeamFactory.Kind.SPLIT, tables);
    }

    /** For the world: makes the team of the PEs whose memory this one maps. Inside a collective call. */
    public Team createShared() {
        int[] mapped = IntStream.range(0, nPes())
                .filter(pe -> pe == myPe() || core.region.peers[pe] != null)
                .toArray();
        return requireNonNull(createChild(mapped, TeamFactory.Kind.PREDEFINED, tables));
    }

    /** A team of the same members, whose algorithms these rules choose ahead of the job's. Collective. */
    public Team copyWith(List<Rule> rules) {
        return core.collectively(
                "a copy of the team",
                () -> requireNonNull(createChild(core.members.all(), TeamFactory.Kind.SPLIT, tables.withRules(rules))));
    }

    @Override
    public Optional<Team> splitStrided(int start, int stride, int size) {
        String name = "splitStrided(" + start + ", " + stride + ", " + size + ")";
        core.checkOpen(name);
        if (size < 1 || (stride == 0 && size > 1)) {
            throw new IllegalArgumentException(Errors.at(name, health)
                    + (size < 1 ? "the size must be at least 1" : "a stride of 0 needs a size of 1"));
        }
        core.checkMember(name, "the first member", start);
        core.checkMember(
                name,
                "the last member",
                Math.clamp(start + (size - 1L) * stride, Integer.MIN_VALUE, Integer.MAX_VALUE));
        return core.collectively(name, () -> Optional.<Team>ofNullable(split(Members.strided(start, stride, size))));
    }

    @Override
    public TeamGrid split2d(int xRange) {
        String name = "split2d(" + xRange + ")";
        core.checkOpen(name);
        if (xRange < 1) {
            throw new IllegalArgumentException(Errors.at(name, health) + "xRange must be at least 1");
        }
        int width = Math.min(xRange, nPes());
        int x = myPe() % width;
        int rowStart = myPe() - x;
        return core.collectively(name, () -> {
            RuntimeTeam row = requireNonNull(split(Members.strided(rowStart, 1, Math.min(width, nPes() - rowStart))));
            try {
                return new Grid(row, requireNonNull(split(Members.strided(x, width, Math.ceilDiv(nPes() - x, width)))));
            } catch (ShmemException e) {
                row.core.release();
                throw e;
            }
        });
    }

    @Override
    public Optional<Team> split(int color, int key) {
        long[] choices = new long[nPes()];
        long[] mine = {(long) color << Integer.SIZE | Integer.toUnsignedLong(key)};
        exchangeWords("split", Collective.FCOLLECT, choices, mine, 1);
        int[] chosen = IntStream.range(0, nPes())
                .filter(member -> color >= 0 && choices[member] >> Integer.SIZE == color)
                .boxed()
                .sorted(Comparator.comparingInt(member -> (int) choices[member])) // stable, so ties keep their order
                .mapToInt(member -> member)
                .toArray();
        return core.collectively("split", () -> Optional.<Team>ofNullable(split(chosen)));
    }

    /** An fcollect or an alltoall that is the first step of another call, and that reports show under its name. */
    void exchangeWords(String call, Collective kind, long[] dest, long[] source, int count) {
        collectives.spans.run(call, kind, null, Span.of(dest), Span.of(source), count, CollectiveCall.NO_ROOT);
    }

    @Override
    public int translatePe(int member, Team other) {
        TeamCore target = ((RuntimeTeam) requireNonNull(other, "translatePe: other")).core;
        core.checkOpen("translatePe");
        target.checkOpen("translatePe");
        if (target.health != health) {
            throw new IllegalArgumentException(
                    Errors.at("translatePe", health) + "the other team belongs to another PE or job: " + target.health);
        }
        return member < 0 || member >= nPes() ? -1 : target.members.memberOf(core.worldPe(member));
    }

    @Override
    public void close() {
        if (!canBeClosed) {
            throw new IllegalStateException(
                    Errors.at("close", health) + "the world and shared teams last as long as the job");
        }
        if (!core.isDestroyed() && !health.isClosed() && !health.hasReportedFailure()) {
            core.leave(() -> {
                messages.stopReceiving();
                messages.awaitAll();
                factory.services.transports().quiet();
                factory.services.guard().await(Waiter.ANY_PE);
                core.awaitLastUseOfMemory();
                warnOfUnfinishedWork();
                core.release();
            });
            ShmemException unseen = core.queue.takeUnseenError();
            if (unseen != null) {
                throw unseen;
            }
        }
    }

    /** Logs what the program began on this team and did not finish. The team's memory must still be there. */
    void warnOfUnfinishedWork() {
        for (String unfinished : messages.describeUnfinished()) {
            warn(unfinished);
        }
        for (TeamCore.Dependant dependant : core.dependants()) {
            warn(dependant.describeUnfinished());
        }
    }

    private void warn(@Nullable String unfinished) {
        if (unfinished != null) {
            Log.warn(Errors.at("close", health) + "on " + (core.members.isWorld() ? "the world team" : "a " + core)
                    + ", " + unfinished + ".");
        }
    }

    // Collectives

    @Override
    public void sync() {
        collectives.sync("sync");
    }

    @Override
    public void barrier() {
        core.checkOpen("barrier");
        factory.defaultContext.quietBeforeBarrier();
        collectives.sync("sync");
    }

    @Override
    public <T> void alltoallv(Span<T> dest, long[] recvCounts, Span<T> source, long[] sendCounts) {
        VariableAlltoall.check(core, (AbstractSpan<T>) dest, recvCounts, (AbstractSpan<T>) source, sendCounts);
        core.enter("alltoallv");
        try {
            if (variable == null) {
                Messages blocks = new Messages(core, layout.blocks(), factory.messageServices(), _ -> core.waiter);
                variable = new VariableAlltoall(
                        core, layout.headers(), collectives.spans, blocks, onDevice.alltoallvMessages());
            }
            variable.run((AbstractSpan<T>) dest, recvCounts, (AbstractSpan<T>) source, sendCounts);
            core.progress.finished(core.call.number(), true);
        } finally {
            core.exit();
        }
    }

    @Override
    public NonBlockingTeam nonBlocking() {
        core.checkOpen("nonBlocking");
        return new RuntimeNonBlockingTeam(this, factory.defaultContext);
    }

    @Override
    public StreamTeam on(DeviceStream stream) {
        core.checkOpen("on");
        return onDevice.on(stream, this);
    }

    // Messages, contexts and pointers

    @Override
    public MessageGroup exchange() {
        core.checkOpen("exchange");
        return messages.groups().newGroup(deviceMessages);
    }

    @Override
    public Messages messages() {
        return messages.groups();
    }

    @Override
    public <T> ValueTeam<T> values(Codec<T> codec) {
        core.checkOpen("values");
        return new RuntimeValueTeam<>(
                this, (RuntimeCodec<T>) requireNonNull(codec, "values: codec"), Codec.MAX_VALUE_BYTES);
    }

    @Override
    public Aggregator.Sender aggregator(int itemWords, Consumer<Aggregator.Item> handler) {
        return HandledAggregator.create(core, factory.hostTransports(), factory.services.backoff(), itemWords, handler);
    }

    @Override
    public Aggregator aggregator(int itemWords) {
        return RuntimeAggregator.create(core, factory.hostTransports(), factory.services.backoff(), itemWords);
    }

    @Override
    public Context createContext(ContextOption... options) {
        core.checkOpen("createContext");
        Arrays.stream(options).forEach(option -> requireNonNull(option, "createContext: option"));
        Transports transports = factory.services.transports();
        ContextCore own = new ContextCore(
                health, factory.services.guard(), transports.openContext(), core.members, factory.monitors);
        TeamContext context = new TeamContext(this, own, transports);
        core.addDependant(context);
        return context;
    }

    @Override
    public Optional<MemorySegment> ptr(Symmetric<?> symmetric, int member) {
        SymmetricArray<?> array = (SymmetricArray<?>) requireNonNull(symmetric, "ptr: array");
        core.checkOpen("ptr");
        array.checkUsable("ptr", "the array", health);
        core.checkMember("ptr", "the PE", member);
        if (member == myPe()) {
            return array.isOnHost ? Optional.of(array.elements) : Optional.empty();
        }
        return Optional.ofNullable(array.region.peers[core.worldPe(member)])
                .map(peer -> peer.asSlice(array.offset, array.length << array.shift));
    }

    @Override
    public String toString() {
        return core.toString();
    }
}
