package org.oshmem.runtime.collective;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import java.util.Arrays;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BiFunction;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.oshmem.MemorySpace;
import org.oshmem.ShmemException;
import org.oshmem.mca.McaException;
import org.oshmem.runtime.bootstrap.SetupGather;
import org.oshmem.runtime.mca.Selection;
import org.oshmem.runtime.transport.SymmetricRegion;
import org.oshmem.runtime.transport.Transports;
import org.oshmem.runtime.util.ByteSizes;
import org.oshmem.runtime.util.LibraryThread;
import org.oshmem.runtime.util.Log;
import org.oshmem.spi.Algorithm;
import org.oshmem.spi.AlgorithmContext;
import org.oshmem.spi.Candidate;
import org.oshmem.spi.Collective;
import org.oshmem.spi.GpuTeam;
import org.oshmem.spi.Group;
import org.oshmem.spi.Region;
import org.oshmem.spi.Segments;
import org.oshmem.spi.Spml;
import org.oshmem.spi.Waiter;

/** A team's algorithms for one memory space, with their scratch memory. A call is a lookup by collective and size. */
public final class AlgorithmTable {
    /** One row of the table. Rows of a collective are linked in rising order of size. */
    public record Entry(
            long maxBytes,
            Algorithm algorithm,
            boolean streamOrdered,
            boolean takesAnySpans,
            @Nullable Entry larger) {}

    /**
     * What the table needs in order to make a team's algorithms; {@link AlgorithmTables#create} supplies it.
     *
     * @param scratchOwner takes each scratch region, and frees it with the team
     * @param wrapper adds checks and monitoring around an algorithm
     */
    record Tools(
            Group group,
            Spml spml,
            Waiter waiter,
            SetupGather control,
            Transports transports,
            Consumer<SymmetricRegion> scratchOwner,
            Supplier<GpuTeam> gpuTeam,
            BiFunction<Selection.Choice, Algorithm, Algorithm> wrapper) {}

    private final Tools tools;
    private final MemorySpace space;
    private final Selection selection;
    private final IdentityHashMap<Selection.Choice, Algorithm> algorithms = new IdentityHashMap<>();
    private final Entry[] firstEntries = new Entry[Collective.all().size()];

    /**
     * Collective on the team.
     *
     * @throws McaException on every member, if they chose differently or an algorithm cannot be made
     */
    AlgorithmTable(Selection selection, MemorySpace space, Tools tools) {
        this.tools = tools;
        this.space = space;
        this.selection = selection;
        // If each member agrees with the next, all agree, and none has to fetch every member's fingerprint.
        byte[] fingerprint = Long.toString(selection.fingerprint()).getBytes(UTF_8);
        int next = (tools.group().myPe() + 1) % tools.group().nPes();
        byte[] theirs =
                tools.control().gatherFrom(new int[] {next}, fingerprint).get(next);
        if (tools.control().anyOf(!Arrays.equals(fingerprint, theirs))) {
            throw new McaException(
                    "The PEs chose different scoll algorithms; give them the same plugins and settings. This PE has "
                            + selection.choices() + ".");
        }
        if (space != MemorySpace.HOST) {
            setUp();
        }
        String problem = create(false);
        problem = problem != null ? problem : create(true);
        if (problem != null) {
            throw new McaException(problem);
        }
        for (Collective collective : Collective.in(space)) {
            Entry entry = null;
            for (Selection.Row row : selection.rows(collective).reversed()) {
                entry = entry(collective, row, entry);
            }
            firstEntries[collective.index()] = requireNonNull(entry);
        }
    }

    private void setUp() {
        List<Candidate.SetUp> steps = selection.choices().stream()
                .flatMap(choice -> Stream.ofNullable(choice.candidate().setUp()))
                .distinct()
                .toList();
        for (Candidate.SetUp step : steps) {
            String problem = tools.control()
                    .firstProblem(LibraryThread.adoptingThreads(() ->
                                    Optional.ofNullable(step.run(tools.gpuTeam().get())))
                            .orElse(null));
            Selection.Choice missed = problem == null ? null : selection.withdraw(step, problem);
            if (missed != null && tools.group().myPe() == 0) {
                Log.warn("A team of " + tools.group().nPes() + " does without " + missed + ", which a rule names: "
                        + problem + ".");
            }
        }
    }

    /**
     * Creates either the stream-ordered algorithms or the blocking ones, and returns null or the reason why that failed
     * on some member. Their scratch memory is one region, on the GPU for the former and on the host for the latter.
     */
    private @Nullable String create(boolean streamOrdered) {
        Map<Selection.Choice, Long> offsets = new LinkedHashMap<>();
        Map<Object, Long> scratchOffsets = new HashMap<>();
        long bytes = 0;
        for (Selection.Choice choice : selection.choices()) {
            Candidate candidate = choice.candidate();
            if (candidate.isStreamOrdered() == streamOrdered) {
                Object scratchKey =
                        candidate.sharesScratch() ? List.of(choice.component(), candidate.scratchBytes()) : choice;
                if (scratchOffsets.putIfAbsent(scratchKey, bytes) == null) {
                    bytes += ByteSizes.roundUp(candidate.scratchBytes(), Segments.FLAG_SPACING);
                }
                offsets.put(choice, requireNonNull(scratchOffsets.get(scratchKey)));
            }
        }
        if (offsets.isEmpty()) {
            return null;
        }
        SymmetricRegion scratch = tools.transports()
                .get(streamOrdered ? space : MemorySpace.HOST)
                .createRegion(tools.control(), ByteSizes.roundUp(Math.max(bytes, 1), ByteSizes.PAGE));
        tools.scratchOwner().accept(scratch);
        String problem = null;
        for (Map.Entry<Selection.Choice, Long> offset : offsets.entrySet()) {
            Selection.Choice choice = offset.getKey();
            try {
                algorithms.put(
                        choice, choice.candidate().create(new ChoiceContext(choice, scratch, offset.getValue())));
            } catch (ShmemException e) {
                problem = "scoll " + choice + ": " + e.getMessage();
                break;
            }
        }
        return tools.control().firstProblem(problem);
    }

    private Entry entry(Collective collective, Selection.Row row, @Nullable Entry larger) {
        if (!row.inLine().isEmpty()) {
            Selection.Choice winner = row.inLine().getFirst();
            return new Entry(
                    row.maxBytes(),
                    tools.wrapper().apply(winner, requireNonNull(algorithms.get(winner))),
                    winner.candidate().isStreamOrdered(),
                    winner.candidate().takesAnySpans(),
                    larger);
        }
        String message = "No scoll component offers " + collective + " for " + space + " arrays"
                + (row.minBytes() == 0 ? "" : " from " + ByteSizes.format(row.minBytes())) + "; declined: "
                + selection.refusals() + ".";
        // A component that serves a job alone may be older than the rooted collectives, which few programs call.
        if (space == MemorySpace.HOST && (collective == Collective.BROADCAST || !Kinds.isRooted(collective))) {
            throw new McaException(message);
        }
        return new Entry(
                row.maxBytes(),
                _ -> {
                    throw new McaException(message);
                },
                false,
                false,
                larger);
    }

    public Entry lookUp(Collective collective, long bytes) {
        Entry entry = firstEntries[collective.index()];
        while (bytes > entry.maxBytes()) {
            entry = requireNonNull(entry.larger());
        }
        return entry;
    }

    /** What one algorithm is given when it is created. */
    private final class ChoiceContext implements AlgorithmContext {
        private final Selection.Choice choice;
        private final Region scratch;
        private final long scratchOffset;

        ChoiceContext(Selection.Choice choice, Region scratch, long scratchOffset) {
            this.choice = choice;
            this.scratch = scratch;
            this.scratchOffset = scratchOffset;
        }

        @Override
        public Group group() {
            return tools.group();
        }

        @Override
        public Spml spml() {
            return tools.spml();
        }

        @Override
        public Waiter waiter() {
            return tools.waiter();
        }

        @Override
        public Region scratch() {
            return scratch;
        }

        @Override
        public long scratchOffset() {
            return scratchOffset;
        }

        @Override
        public Region createScratch(long bytes) {
            SymmetricRegion more = tools.transports()
                    .get(MemorySpace.HOST)
                    .createRegion(tools.control(), ByteSizes.roundUp(Math.max(bytes, 1), ByteSizes.PAGE));
            tools.scratchOwner().accept(more);
            return more;
        }

        @Override
        public GpuTeam gpuTeam() {
            return tools.gpuTeam().get();
        }

        @Override
        public Algorithm next() {
            Candidate own = choice.candidate();
            Selection.Row[] rows = selection.rows(own.collective()).toArray(Selection.Row[]::new);
            return call -> {
                int row = 0;
                while (call.bytes() > rows[row].maxBytes()) {
                    row++;
                }
                List<Selection.Choice> inLine = rows[row].inLine();
                boolean isPastOwn = false;
                for (int i = 0; i < inLine.size(); i++) {
                    Selection.Choice other = inLine.get(i);
                    if (isPastOwn
                            && other.candidate().isStreamOrdered() == own.isStreamOrdered()
                            && (call.isSymmetric() || other.candidate().takesAnySpans())) {
                        requireNonNull(algorithms.get(other)).run(call);
                        return;
                    }
                    isPastOwn |= other == choice;
                }
                throw new McaException("scoll " + choice + " passed on " + call + ", but no algorithm is next in line"
                        + (call.isSymmetric() ? "" : " that takes any spans"));
            };
        }
    }
}
