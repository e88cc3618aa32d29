package org.oshmem.runtime.algorithm;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.function.IntUnaryOperator;
import org.jspecify.annotations.Nullable;
import org.oshmem.MemorySpace;
import org.oshmem.OutOfSymmetricMemoryException;
import org.oshmem.ShmemException;
import org.oshmem.mca.McaException;
import org.oshmem.runtime.bootstrap.SetupGather;
import org.oshmem.runtime.mca.Plan;
import org.oshmem.runtime.mca.ScratchLayout;
import org.oshmem.runtime.mca.Selection;
import org.oshmem.runtime.util.ByteSizes;
import org.oshmem.spi.Algorithm;
import org.oshmem.spi.AlgorithmContext;
import org.oshmem.spi.Call;
import org.oshmem.spi.Candidate;
import org.oshmem.spi.Collective;
import org.oshmem.spi.GpuTeam;
import org.oshmem.spi.Group;
import org.oshmem.spi.NonBlockingAlgorithm;
import org.oshmem.spi.Region;
import org.oshmem.spi.Spml;
import org.oshmem.spi.Subgroup;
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

    private final MemorySpace space;
    private final TableTools tools;
    private final SetupGather control;
    private final AlgorithmTable table;
    private final Subgroups subgroups;
    private final Scratch onGpu = new Scratch();
    private final Scratch onHost = new Scratch();
    private final IdentityHashMap<Selection.Choice, Algorithm> made = new IdentityHashMap<>();
    private final IdentityHashMap<Selection.Choice, Instances> nonBlocking = new IdentityHashMap<>();
    private final IdentityHashMap<Selection.Choice, Algorithm> fallbacks = new IdentityHashMap<>();

    /** Those that are inside a call on a subgroup of all members. Such a call must not come back to one of them. */
    private final List<Selection.Choice> callers = new ArrayList<>();

    private final List<Selection.Choice> unmade = new ArrayList<>();
    private boolean wantsFallbacks;
    private boolean isInFactory;

    /** Another member's failure in a factory, if this one has heard of it before its own factories have ended. */
    private @Nullable String heardProblem;

    /** It asks {@code table} only during calls. */
    TeamAlgorithms(MemorySpace space, TableTools tools, AlgorithmTable table) {
        this.space = space;
        this.tools = tools;
        this.control = tools.control();
        this.table = table;
        this.subgroups = new Subgroups(tools, this::beforeCommunicating);
    }

    /** Collective. */
    void make(Plan plan) {
        make(plan.winners());
        unmade.addAll(plan.fallbacks());
        if (control.anyOf(wantsFallbacks)) {
            makeFallbacks();
        }
    }

    Algorithm of(Selection.Choice winner) {
        return requireNonNull(made.get(winner));
    }

    /** Null unless that algorithm can go in steps. */
    @Nullable
    Instances instancesOf(Selection.Choice winner) {
        return nonBlocking.get(winner);
    }

    private void makeFallbacks() {
        make(List.copyOf(unmade));
        unmade.clear();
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
        Region region =
                createRegionFor(choices, streamOrdered ? space : MemorySpace.HOST, scratch.layout.end() - regionStart);
        scratch.regions.put(regionStart, region);
        scratch.layout.endRegion(regionStart + region.size());
        String problem = null;
        isInFactory = true;
        for (int i = 0; i < choices.size() && problem == null && heardProblem == null; i++) {
            try {
                create(choices.get(i), scratch);
            } catch (ShmemException e) {
                problem = "scoll " + choices.get(i) + ": " + e.getMessage();
            }
        }
        isInFactory = false;
        return heardProblem != null ? heardProblem : control.firstProblem(problem);
    }

    private void create(Selection.Choice choice, Scratch scratch) {
        Candidate candidate = choice.candidate();
        long start = scratch.layout.place(choice);
        var holder = scratch.regions.floorEntry(start);
        List<NonBlockingAlgorithm> stepped = new ArrayList<>();
        for (int i = 0; i < candidate.overlap(); i++) {
            long offset = start - holder.getKey() + i * ScratchLayout.bytesOfInstance(candidate);
            Algorithm algorithm = candidate.create(new Context(choice, holder.getValue(), offset));
            made.put(choice, algorithm);
            if (algorithm instanceof NonBlockingAlgorithm instance) {
                stepped.add(instance);
            } else if (candidate.overlap() > 1) {
                throw new McaException("it is declared as overlapping, but is no NonBlockingAlgorithm");
            }
        }
        if (!stepped.isEmpty()) {
            Instances instances = new Instances(stepped);
            nonBlocking.put(choice, instances);
            made.put(choice, instances.overlap() ? instances : instances.peek());
        }
    }

    /** A member whose factory has thrown goes straight to the last vote of {@link #make}. This one then joins it there. */
    private void beforeCommunicating() {
        if (isInFactory) {
            heardProblem = heardProblem != null ? heardProblem : control.firstProblem(null);
            if (heardProblem != null) {
                throw new McaException(heardProblem);
            }
        }
    }

    private Region createRegionFor(List<Selection.Choice> choices, MemorySpace where, long bytes) {
        try {
            return createRegion(where, bytes);
        } catch (OutOfSymmetricMemoryException e) {
            Selection.Choice greediest = Collections.max(
                    choices,
                    Comparator.comparingLong(choice -> choice.candidate().scratchBytes()));
            throw new OutOfSymmetricMemoryException(
                    e.getMessage() + " (Of the team's algorithms, scoll " + greediest + " asks for most: "
                            + ByteSizes.format(greediest.candidate().scratchBytes()) + ".)");
        }
    }

    private Region createRegion(MemorySpace where, long bytes) {
        return tools.team()
                .provider()
                .createRegion(control, where, ByteSizes.roundUp(Math.max(bytes, 1), ByteSizes.PAGE));
    }

    private void passOn(Selection.Choice own, Call call) {
        if (fallbacks.isEmpty() || !unmade.isEmpty()) {
            makeFallbacks();
        }
        List<Selection.Choice> inLine =
                table.lookUp(own.candidate().collective(), call).inLine();
        for (int i = inLine.indexOf(own) + 1; i > 0 && i < inLine.size(); i++) {
            Candidate other = inLine.get(i).candidate();
            if (other.isStreamOrdered() == own.candidate().isStreamOrdered()
                    && (call.isSymmetric() || other.takesAnySpans())
                    && !callers.contains(inLine.get(i))) {
                requireNonNull(fallbacks.get(inLine.get(i))).run(call);
                return;
            }
        }
        throw new McaException("scoll " + own + " passed on " + call + ", but no algorithm is next in line"
                + (call.isSymmetric() ? "" : " that takes any spans"));
    }

    private void runOnWholeTeam(Selection.Choice caller, Collective kind, Call call) {
        callers.add(caller);
        try {
            List<Selection.Choice> inLine = table.makeAndLookUp(kind, call).inLine();
            for (int i = 0; i < inLine.size(); i++) {
                if (!callers.contains(inLine.get(i))) {
                    if (!made.containsKey(inLine.get(i))) {
                        makeFallbacks();
                    }
                    of(inLine.get(i)).run(call);
                    return;
                }
            }
            throw new McaException("scoll " + caller + " made " + call + ", but no other algorithm serves that");
        } finally {
            callers.removeLast();
        }
    }

    /** What one algorithm is given when it is created. */
    private final class Context implements AlgorithmContext {
        private final Selection.Choice choice;
        private final Region scratch;
        private final long scratchOffset;
        private @Nullable Subgroup wholeTeam;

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
            beforeCommunicating();
            return createRegion(MemorySpace.HOST, bytes);
        }

        @Override
        public List<byte[]> allGather(byte[] mine) {
            beforeCommunicating();
            return control.allGather(mine);
        }

        @Override
        public @Nullable Subgroup subgroup(IntUnaryOperator colorOf) {
            if (space != MemorySpace.HOST) {
                throw new McaException("only an algorithm for host arrays can make subgroups");
            }
            int[] division = subgroups.divide(colorOf);
            if (!Subgroups.isWholeTeam(division)) {
                return subgroups.of(division);
            }
            if (wholeTeam == null) {
                wholeTeam = new RuntimeSubgroup(
                        tools, pe -> pe, control.nextKey(), (kind, call) -> runOnWholeTeam(choice, kind, call));
            }
            return wholeTeam;
        }

        @Override
        public GpuTeam gpuTeam() {
            return tools.team().gpuTeam().get();
        }

        @Override
        public Algorithm next() {
            wantsFallbacks = true;
            return call -> passOn(choice, call);
        }
    }
}
