package org.oshmem.runtime.simulation;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.IntConsumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.oshmem.ElementType;
import org.oshmem.MemorySpace;
import org.oshmem.Op;
import org.oshmem.jvm.MemoryHook;
import org.oshmem.mca.McaException;
import org.oshmem.runtime.algorithm.AlgorithmTable;
import org.oshmem.runtime.algorithm.Provider;
import org.oshmem.runtime.algorithm.TableTools;
import org.oshmem.runtime.bootstrap.SetupGather;
import org.oshmem.runtime.mca.Registry;
import org.oshmem.runtime.mca.Rule;
import org.oshmem.runtime.mca.Selection;
import org.oshmem.runtime.util.Kinds;
import org.oshmem.runtime.util.Members;
import org.oshmem.spi.Collective;
import org.oshmem.spi.Group;
import org.oshmem.spi.Region;
import org.oshmem.spi.Subgroup;
import org.oshmem.spi.Waiter;

/** A team on a machine that does not exist, with the algorithms that some rules choose. A JVM can run one at a time. */
public final class SimulatedTeam implements AutoCloseable {
    /**
     * What some calls took, on average.
     *
     * @param nanos infinite if the run was given up
     * @param messages the most that any member sent to other hosts
     * @param events what the simulation cost
     */
    public record Timing(double nanos, double messages, long events) {}

    /** In a call of more events than this, the waits of its setting up hardly count. */
    private static final long MAX_REPEATED_EVENTS = 300_000;

    private final Machine machine;
    private final int n;
    private final Arena arena = Arena.ofShared();
    private final List<Subgroup> teams = new ArrayList<>();

    /** How many regions and subgroups have been made. */
    private long made;

    /** @throws org.oshmem.ShmemException if an algorithm cannot be made */
    public SimulatedTeam(Registry registry, List<Rule> rules, Model model, int nPes, int hosts) {
        if (!Boolean.getBoolean(MemoryHook.PROPERTY)) {
            throw new IllegalStateException("a simulation needs a JVM with -D" + MemoryHook.PROPERTY + "=true");
        }
        this.machine = new Machine(new Layout(0, nPes, hosts, model));
        this.n = nPes;
        MemoryHook.install(machine);
        Rendezvous.Place place = new Rendezvous.Place(n);
        Subgroup[] tables = new Subgroup[n];
        double _ = machine.scheduler.run(pe -> tables[pe] = equip(pe, place, registry, rules), Double.MAX_VALUE);
        Collections.addAll(teams, tables);
    }

    /** Such a team as its first member sees it. */
    public static Group groupOf(Model model, int nPes, int hosts) {
        return new Layout(0, nPes, hosts, model);
    }

    /** The others need blocks that differ, or the runtime's own messages. */
    public static boolean canRun(Collective kind) {
        return !Kinds.isIrregular(kind);
    }

    private Subgroup equip(int pe, Rendezvous.Place place, Registry registry, List<Rule> rules) {
        Member self = machine.members[pe];
        Members world = Members.world(n, pe);
        TableTools.OfTeam shared = new TableTools.OfTeam(
                group -> new Selection(registry, rules, group, MemorySpace.HOST),
                new SimulatedProvider(self),
                true,
                () -> 0,
                real -> new ChargedArithmetic(real, self),
                () -> {
                    throw new McaException("a simulated team has no GPU");
                });
        TableTools tools = TableTools.unwatched(
                new Layout(pe, n, machine.layout.hosts(), machine.layout.model()),
                new SimulatedSpml(self, world),
                self,
                new Rendezvous(machine.scheduler, place, world),
                shared);
        return new AlgorithmTable(MemorySpace.HOST, tools).asSubgroup(member -> member, 0);
    }

    /**
     * Makes so many calls on doubles back to back, with a root that moves on each time. If an algorithm sets something up on
     * the way, it makes them again.
     *
     * @param limitNanos for one call. A team that passes it is of no further use.
     */
    public Timing time(Collective kind, long bytes, int calls, double limitNanos) {
        // The members share their arrays, since nobody looks at the results.
        List<MemorySegment> dests = Collections.nCopies(n, SparseRegion.reserve(Math.max(1, n * bytes), arena));
        List<MemorySegment> sources = Collections.nCopies(n, SparseRegion.reserve(Math.max(1, n * bytes), arena));
        IntConsumer loop = pe -> {
            Region dest = new SparseRegion(dests, pe, -1);
            Region source = new SparseRegion(sources, pe, -2);
            Op op = Kinds.reduces(kind) ? Op.SUM : null;
            for (int call = 0; call < calls; call++) {
                if (kind == Collective.BARRIER) {
                    teams.get(pe).barrier();
                } else {
                    teams.get(pe).run(kind, op, ElementType.DOUBLE, dest, 0, source, 0, bytes / Double.BYTES, call % n);
                }
            }
        };
        long madeBefore = made;
        Timing first = time(loop, calls, limitNanos);
        boolean stands = made == madeBefore || first.events() > MAX_REPEATED_EVENTS || Double.isInfinite(first.nanos());
        return stands ? first : time(loop, calls, limitNanos);
    }

    private Timing time(IntConsumer loop, int calls, double limitNanos) {
        long eventsBefore = machine.scheduler.events();
        Stream.of(machine.members).forEach(member -> member.messages = 0);
        double nanos = machine.scheduler.run(loop, calls * limitNanos);
        long messages = Stream.of(machine.members)
                .mapToLong(member -> member.messages)
                .max()
                .orElseThrow();
        return new Timing(
                nanos / calls, (double) messages / calls, (machine.scheduler.events() - eventsBefore) / calls);
    }

    @Override
    public void close() {
        arena.close();
    }

    private final class SimulatedProvider implements Provider {
        private final Member self;

        SimulatedProvider(Member self) {
            this.self = self;
        }

        @Override
        public Region createRegion(SetupGather gather, MemorySpace space, long bytes) {
            Members holders = gather.members();
            SparseRegion shared = ((Rendezvous) gather).meet(bytes, _ -> {
                MemorySegment all = SparseRegion.reserve(holders.size() * bytes, arena);
                List<MemorySegment> parts = new ArrayList<>(Collections.nCopies(n, MemorySegment.NULL));
                for (int holder = 0; holder < holders.size(); holder++) {
                    parts.set(holders.worldPe(holder), all.asSlice(holder * bytes, bytes));
                }
                return new SparseRegion(parts, self.pe, ++made);
            });
            return new SparseRegion(shared.parts(), self.pe, shared.key());
        }

        @Override
        public @Nullable Connection connect(SetupGather gather, int[] chosen, long id, Waiter waiter) {
            Map<Integer, Rendezvous.Place> byFirstMember = ((Rendezvous) gather).meet(id, _ -> new HashMap<>());
            Members members = gather.members().select(chosen);
            if (members == null) {
                return null;
            }
            made++;
            Rendezvous.Place place = byFirstMember.computeIfAbsent(chosen[0], _ -> new Rendezvous.Place(chosen.length));
            return new Connection(
                    new Rendezvous(machine.scheduler, place, members),
                    new SimulatedSpml(self, members),
                    IntStream.of(members.worldPes()).allMatch(self::isBeside));
        }
    }
}
