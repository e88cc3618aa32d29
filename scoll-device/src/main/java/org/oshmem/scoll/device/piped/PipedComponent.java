package org.oshmem.scoll.device.piped;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.ServiceLoader;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.oshmem.MemorySpace;
import org.oshmem.mca.Level;
import org.oshmem.mca.Offer;
import org.oshmem.mca.Param;
import org.oshmem.mca.Settings;
import org.oshmem.spi.Algorithm;
import org.oshmem.spi.AlgorithmContext;
import org.oshmem.spi.Candidate;
import org.oshmem.spi.Collective;
import org.oshmem.spi.GpuKernels;
import org.oshmem.spi.GpuTeam;
import org.oshmem.spi.Group;
import org.oshmem.spi.ScollComponent;
import org.oshmem.spml.cuda.CudaGpu;

/** Offers the collectives that are made of messages. */
public final class PipedComponent implements ScollComponent {
    /** Up to this size, {@code scoll device} serves a team whose members all map each other. */
    private static final int MAX_PES_OF_KERNELS = 32;

    private static final Param<Integer> PRIORITY = Param.priority(80);
    private static final Param<Long> BUFFER_SIZE = Param.size("buffer_size", 32 << 20)
            .range(4096, 1L << 32)
            .level(Level.TUNER_BASIC)
            .sameOnAllPes()
            .help("GPU memory on each member of a team, through which reductions and strided data pass in pieces.");

    /** For {@link ServiceLoader}. */
    public PipedComponent() {}

    @Override
    public String name() {
        return "piped";
    }

    @Override
    public List<Param<?>> parameters() {
        return List.of(PRIORITY, BUFFER_SIZE);
    }

    @Override
    public boolean serves(MemorySpace space) {
        return space == MemorySpace.DEVICE;
    }

    @Override
    public Offer<List<Candidate>> query(Group group, Settings settings) {
        long bufferBytes = Math.max(settings.get(BUFFER_SIZE), Reductions.leastBufferBytes(group.nPes()));
        boolean isNeeded = !group.isMapped(MemorySpace.DEVICE) || group.nPes() > MAX_PES_OF_KERNELS;
        Candidate.SetUp opensPipes = PipedComponent::openPipes;
        List<Candidate> candidates = new ArrayList<>();
        for (Collective collective : Collective.in(MemorySpace.DEVICE)) {
            if (collective != Collective.ALLTOALLV) {
                Candidate candidate = Candidate.of(
                                "messages", collective, context -> create(context, collective, bufferBytes))
                        .streamOrdered()
                        .withSharedScratch(bufferBytes)
                        .withSetUp(opensPipes);
                candidates.add(isNeeded ? candidate : candidate.onRequest());
            } else if (isNeeded) {
                candidates.add(Candidate.of(
                                "messages",
                                collective,
                                context -> requireNonNull(context.gpuTeam().relayedAlltoallv()))
                        .streamOrdered()
                        .withSetUp(team -> team.relayedAlltoallv() == null ? "the job has no relay" : null));
            }
        }
        return Offer.of(settings.get(PRIORITY), () -> candidates);
    }

    private static @Nullable String openPipes(GpuTeam team) {
        if (!(team.gpu() instanceof CudaGpu)) {
            return "it needs the GPU of spml cuda";
        }
        GpuKernels.Pipes _ = team.pipes();
        return null;
    }

    private static Algorithm create(AlgorithmContext context, Collective collective, long bufferBytes) {
        Steps steps = new Steps(context.group().myPe(), context.gpuTeam().pipes(), context.waiter());
        Buffer buffer = new Buffer(context.scratch(), context.scratchOffset(), bufferBytes);
        return steps.signing(algorithm(
                collective, new Layout(context.group()), steps, buffer, () -> new FoldKernel((CudaGpu) context.gpu())));
    }

    static Algorithm algorithm(
            Collective collective, Layout layout, Steps steps, Buffer buffer, Supplier<Folder> folder) {
        Movement movement = new Movement(layout, steps, buffer);
        if (Reductions.KINDS.contains(collective)) {
            return new Reductions(collective, layout, steps, buffer, movement, folder.get());
        }
        return requireNonNull(Map.<Collective, Algorithm>of(
                        Collective.BARRIER, movement::barrier,
                        Collective.BROADCAST, movement::broadcast,
                        Collective.FCOLLECT, movement::collect,
                        Collective.COLLECT, movement::collect,
                        Collective.GATHER, movement::gather,
                        Collective.SCATTER, movement::scatter,
                        Collective.ALLTOALL, movement::alltoall,
                        Collective.ALLTOALLS, movement::alltoalls)
                .get(collective));
    }
}
