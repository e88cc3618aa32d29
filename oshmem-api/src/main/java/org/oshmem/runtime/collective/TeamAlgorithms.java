package org.oshmem.runtime.collective;

import static java.util.Objects.requireNonNull;

import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.oshmem.MemorySpace;
import org.oshmem.ShmemException;
import org.oshmem.mca.McaException;
import org.oshmem.runtime.bootstrap.SetupGather;
import org.oshmem.runtime.mca.Plan;
import org.oshmem.runtime.mca.ScratchLayout;
import org.oshmem.runtime.mca.Selection;
import org.oshmem.runtime.transport.SymmetricRegion;
import org.oshmem.runtime.util.ByteSizes;
import org.oshmem.runtime.util.LibraryThread;
import org.oshmem.runtime.util.Log;
import org.oshmem.spi.Algorithm;
import org.oshmem.spi.AlgorithmContext;
import org.oshmem.spi.Call;
import org.oshmem.spi.Candidate;
import org.oshmem.spi.GpuTeam;
import org.oshmem.spi.Group;
import org.oshmem.spi.Region;
import org.oshmem.spi.Spml;
import org.oshmem.spi.Waiter;

/**
 * Makes a team's algorithms for one memory space, with their scratch memory. It makes those that win some calls at once,
 * and the rest only if an algorithm wants a fallback.
 */
final class TeamAlgorithms {
    /** The scratch memory of the stream-ordered algorithms, on the GPU, or that of the blocking ones, on the host. */
    private static final class Scratch {
        final ScratchLayout layout = new ScratchLayout();

        /** By where each starts in the layout. */
        final NavigableMap<Long, Region> regions = new TreeMap<>();
    }

    private final Selection selection;
    private final MemorySpace space;
    private final AlgorithmTable.Tools tools;
    private final SetupGather control;
    private final AlgorithmTable table;
    private final Scratch onGpu = new Scratch();
    private final Scratch onHost = new Scratch();
    private final IdentityHashMap<Selection.Choice, Algorithm> made = new IdentityHashMap<>();
    private final IdentityHashMap<Selection.Choice, Algorithm> fallbacks = new IdentityHashMap<>();
    private List<Selection.Choice> unmade = List.of();
    private boolean wantsFallbacks;

    /** It asks {@code table} only during calls. */
    TeamAlgorithms(Selection selection, MemorySpace space, AlgorithmTable.Tools tools, AlgorithmTable table) {
        this.selection = selection;
        this.space = space;
        this.tools = tools;
        this.control = tools.control();
        this.table = table;
    }

    /** Checks that all members were offered the same, and drops what fails to set itself up. Collective. */
    void agree() {
        String difference = differenceFromNextMember();
        if (control.anyOf(difference != null)) {
            throw new McaException("The PEs chose different scoll algorithms; give them the same plugins and settings. "
                    + control.firstProblem(difference));
        }
        if (space != MemorySpace.HOST) {
            setUp();
        }
    }

    /** If each member agrees with the next, all agree, and none has to fetch every member's list. */
    private @Nullable String differenceFromNextMember() {
        List<Selection.Choice> choices = selection.choices();
        long fingerprint = selection.fingerprint();
        ByteBuffer mine = ByteBuffer.allocate(Long.BYTES * (1 + choices.size())).putLong(fingerprint);
        for (Selection.Choice choice : choices) {
            mine.putLong(choice.candidate().scratchBytes());
        }
        int next = (tools.group().myPe() + 1) % tools.group().nPes();
        ByteBuffer theirs = ByteBuffer.wrap(requireNonNull(
                control.gatherFrom(new int[] {next}, mine.array()).get(next)));
        if (theirs.getLong() != fingerprint) {
            return "it differs from PE " + tools.group().worldPe(next) + ", and has " + choices + ".";
        }
        for (Selection.Choice choice : choices) {
            long theirBytes = theirs.getLong();
            if (theirBytes != choice.candidate().scratchBytes()) {
                return "the " + choice.candidate().collective() + " of " + choice + " asks for "
                        + choice.candidate().scratchBytes() + " bytes of scratch memory there, but for " + theirBytes
                        + " on PE " + tools.group().worldPe(next) + "; the size must be the same on all members.";
            }
        }
        return null;
    }

    private void setUp() {
        List<Candidate.SetUp> steps = selection.choices().stream()
                .flatMap(choice -> Stream.ofNullable(choice.candidate().setUp()))
                .distinct()
                .toList();
        for (Candidate.SetUp step : steps) {
            String problem = control.firstProblem(LibraryThread.adoptingThreads(
                            () -> Optional.ofNullable(step.run(tools.gpuTeam().get())))
                    .orElse(null));
            Selection.Choice missed = problem == null ? null : selection.withdraw(step, problem);
            if (missed != null && tools.group().myPe() == 0) {
                Log.warn("A team of " + tools.group().nPes() + " does without " + missed + ", which a rule names: "
                        + problem + ".");
            }
        }
    }

    /** Collective. */
    void make(Plan plan) {
        make(plan.winners());
        unmade = plan.fallbacks();
        if (control.anyOf(wantsFallbacks)) {
            makeFallbacks();
        }
    }

    Algorithm of(Selection.Choice winner) {
        return requireNonNull(made.get(winner));
    }

    private void makeFallbacks() {
        make(unmade);
        made.forEach((choice, algorithm) ->
                fallbacks.put(choice, tools.fallbackWrapper().apply(choice, algorithm)));
    }

    private void make(List<Selection.Choice> choices) {
        String problem = make(choices, false);
        problem = problem != null ? problem : make(choices, true);
        if (problem != null) {
            throw new McaException(problem);
        }
    }

    /** Makes either the stream-ordered ones or the blocking ones. Returns null, or why that failed on some member. */
    private @Nullable String make(List<Selection.Choice> all, boolean streamOrdered) {
        Scratch scratch = streamOrdered ? onGpu : onHost;
        long regionStart = scratch.layout.end();
        List<Selection.Choice> choices = new ArrayList<>();
        for (Selection.Choice choice : all) {
            if (choice.candidate().isStreamOrdered() == streamOrdered) {
                choices.add(choice);
                long _ = scratch.layout.place(choice);
            }
        }
        if (choices.isEmpty()) {
            return null;
        }
        Region region = createRegion(streamOrdered ? space : MemorySpace.HOST, scratch.layout.end() - regionStart);
        scratch.regions.put(regionStart, region);
        scratch.layout.endRegion(regionStart + region.size());
        String problem = null;
        for (Selection.Choice choice : choices) {
            long start = scratch.layout.place(choice);
            var holder = scratch.regions.floorEntry(start);
            try {
                made.put(
                        choice,
                        choice.candidate().create(new Context(choice, holder.getValue(), start - holder.getKey())));
            } catch (ShmemException e) {
                problem = "scoll " + choice + ": " + e.getMessage();
                break;
            }
        }
        return control.firstProblem(problem);
    }

    private Region createRegion(MemorySpace where, long bytes) {
        SymmetricRegion region = tools.transports()
                .get(where)
                .createRegion(control, ByteSizes.roundUp(Math.max(bytes, 1), ByteSizes.PAGE));
        tools.scratchOwner().accept(region);
        return region;
    }

    private void passOn(Selection.Choice own, Call call) {
        if (fallbacks.isEmpty()) {
            makeFallbacks();
        }
        List<Selection.Choice> inLine =
                table.lookUp(own.candidate().collective(), call).inLine();
        for (int i = inLine.indexOf(own) + 1; i > 0 && i < inLine.size(); i++) {
            Candidate other = inLine.get(i).candidate();
            if (other.isStreamOrdered() == own.candidate().isStreamOrdered()
                    && (call.isSymmetric() || other.takesAnySpans())) {
                requireNonNull(fallbacks.get(inLine.get(i))).run(call);
                return;
            }
        }
        throw new McaException("scoll " + own + " passed on " + call + ", but no algorithm is next in line"
                + (call.isSymmetric() ? "" : " that takes any spans"));
    }

    /** What one algorithm is given when it is created. */
    private final class Context implements AlgorithmContext {
        private final Selection.Choice choice;
        private final Region scratch;
        private final long scratchOffset;

        Context(Selection.Choice choice, Region scratch, long scratchOffset) {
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
            return createRegion(MemorySpace.HOST, bytes);
        }

        @Override
        public GpuTeam gpuTeam() {
            return tools.gpuTeam().get();
        }

        @Override
        public Algorithm next() {
            wantsFallbacks = true;
            return call -> passOn(choice, call);
        }
    }
}
