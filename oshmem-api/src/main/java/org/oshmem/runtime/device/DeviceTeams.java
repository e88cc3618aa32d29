package org.oshmem.runtime.device;

import static java.util.Objects.requireNonNull;

import java.nio.ByteBuffer;
import java.nio.LongBuffer;
import java.util.ArrayDeque;
import java.util.Collection;
import java.util.Comparator;
import java.util.Deque;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.BooleanSupplier;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.oshmem.OutOfSymmetricMemoryException;
import org.oshmem.ShmemException;
import org.oshmem.runtime.algorithm.TeamControl;
import org.oshmem.runtime.bootstrap.SetupGather;
import org.oshmem.runtime.collective.TeamCore;
import org.oshmem.runtime.health.Errors;
import org.oshmem.runtime.health.Health;
import org.oshmem.runtime.mca.DeviceHeaders;
import org.oshmem.runtime.transport.SpaceTransports;
import org.oshmem.runtime.transport.SymmetricRegion;
import org.oshmem.runtime.util.ByteSizes;
import org.oshmem.runtime.util.Members;
import org.oshmem.spi.Gpu;
import org.oshmem.spi.GpuKernels;

/**
 * Allocates and frees the GPU memory of teams. Kernels and messages use a team without a collective call in which that
 * memory could be allocated. So a team gets it as soon as the team exists and the device is open.
 */
final class DeviceTeams {
    /** The most closed teams that are freed at a time, so that their ids fit in one all-gather. */
    private static final int MAX_RECLAIMED = 256;

    /**
     * What a team's kernels and messages use on the GPU.
     *
     * @param handle the value by which a kernel refers to the team
     * @param pipes null if the GPU's transport cannot carry messages between all the members
     */
    record Port(long handle, @Nullable DevicePipes pipes) {}

    private record Closed(long id, Members members, List<SymmetricRegion> regions) {}

    private final TeamControl world;
    private final Health health;
    private final SpaceTransports transports;
    private final KernelRoute route;
    private final Gpu gpu;
    private final @Nullable GpuKernels kernels;
    private final Carriers carriers;
    private final PipeChoice pipeChoice;
    private final DeviceHeaders headers;
    private final Queue<Closed> closed = new ConcurrentLinkedQueue<>();
    private long worldHandle;

    DeviceTeams(
            TeamCore world,
            SpaceTransports transports,
            KernelRoute route,
            Gpu gpu,
            DeviceHeaders headers,
            PipeChoice pipeChoice) {
        this.world = world.control;
        this.health = world.health;
        this.transports = transports;
        this.route = route;
        this.gpu = gpu;
        this.kernels = gpu.kernels();
        this.carriers = pipeChoice.carriers();
        this.pipeChoice = pipeChoice;
        this.headers = headers;
    }

    /**
     * Allocates a team's GPU memory. Collective on the gather.
     *
     * @param holders the members of the gather that belong to this PE's team
     * @param onDevice null on a PE that takes part without getting any
     * @param amongHolders what components communicate through while they set up the team's messages
     */
    void open(SetupGather gather, int[] holders, @Nullable TeamOnDevice onDevice, Sequence.Gather amongHolders) {
        if (kernels == null) {
            return;
        }
        TeamCore team = onDevice == null ? null : onDevice.team;
        int n = team == null ? 1 : team.nPes();
        long pipes = kernels.teamBytes(n) + ByteSizes.roundUp(headers.teamScratchBytes(n), 256);
        long bytes = pipes + (team == null ? 0 : PipeChoice.ownBytes(kernels, team));
        long key = gather.nextKey();
        SymmetricRegion region = createRegion(gather, team == null ? new int[0] : holders, bytes);
        if (onDevice != null && team != null && region != null) {
            long handle = kernels.openTeam(team, region, headers.teamTuning());
            Sequence messages = new Sequence(
                    team,
                    gpu,
                    carriers,
                    amongHolders,
                    sequence -> pipeChoice.open(sequence, () -> pipeChoice.own(kernels, team, region, pipes, key)));
            DevicePipes own = pipeChoice.canCarry(team) ? new DevicePipes(messages.pipes(), new StreamOrder()) : null;
            onDevice.attach(region, new Port(handle, own));
            worldHandle = team.id == TeamCore.WORLD ? handle : worldHandle;
        }
    }

    /** Returns the world team's handle, which is what a kernel gets as its {@code oshmem::Shmem} parameter. */
    long worldHandle() {
        return worldHandle;
    }

    ShmemException noMessages(String call) {
        return new ShmemException(Errors.at(call, health)
                + "the GPU's spml has no messages between PEs that do not map each other's memory");
    }

    /** The sequence of a team's collectives. It communicates through the team, inside a collective call on it. */
    Sequence collectivesOf(TeamOnDevice onDevice) {
        TeamCore team = onDevice.team;
        return new Sequence(team, gpu, carriers, team.control::allGather, sequence -> {
            if (kernels == null || !pipeChoice.canCarry(team)) {
                throw noMessages(team.call.toString());
            }
            return pipeChoice.open(sequence, () -> {
                long bytes = ByteSizes.roundUp(PipeChoice.ownBytes(kernels, team), ByteSizes.PAGE);
                SymmetricRegion region = transports.createRegion(team.control, bytes);
                onDevice.own(region);
                return pipeChoice.own(kernels, team, region, 0, team.control.nextKey());
            });
        });
    }

    /** Makes a region that the team's algorithms can put to. Inside a collective call on the team. */
    SymmetricRegion createRegion(TeamCore team, long bytes) {
        return requireNonNull(createRegion(team.control, team.members.all(), bytes));
    }

    /** Returns null if {@code holders} is empty. */
    private @Nullable SymmetricRegion createRegion(SetupGather gather, int[] holders, long bytes) {
        SymmetricRegion region =
                transports.createRegion(gather, holders, ByteSizes.roundUp(bytes, ByteSizes.PAGE), ByteSizes.PAGE);
        String problem = route.register(gather, holders, region);
        if (problem != null) {
            Stream.ofNullable(region).forEach(transports::destroyRegion);
            throw new OutOfSymmetricMemoryException(problem);
        }
        return region;
    }

    /**
     * Allocates GPU memory for the teams that were made before the device was opened. It runs inside a collective call
     * on the world, and communicates only through the world, because other threads may be in calls on those teams.
     *
     * <p>In each round every PE announces the lowest id among its remaining teams. A team gets its memory in the round
     * in which all its members announce it.
     */
    void openExisting(Collection<TeamOnDevice> teams) {
        Deque<TeamOnDevice> pending = teams.stream()
                .filter(team -> team.runsKernels)
                .sorted(Comparator.comparingLong(onDevice -> onDevice.team.id))
                .collect(Collectors.toCollection(ArrayDeque::new));
        while (kernels != null && world.anyOf(!pending.isEmpty())) {
            TeamOnDevice next = pending.peek();
            TeamCore first = next == null ? null : next.team;
            List<String> announcedIds = world.allGather(Long.toString(first == null ? Long.MAX_VALUE : first.id));
            int[] holders = first == null ? new int[0] : first.members.worldPes();
            LongSummaryStatistics ids = IntStream.of(holders)
                    .mapToLong(member -> Long.parseLong(announcedIds.get(member)))
                    .summaryStatistics();
            boolean agreed = first != null && ids.getMin() == ids.getMax();
            // A member that announces a higher id has closed this team already, so the team is skipped.
            if (agreed || (first != null && ids.getMax() > first.id)) {
                pending.remove();
            }
            open(world, holders, agreed ? next : null, mine -> gatherInRounds(holders, mine));
            while (world.anyOf(false)) {
                var _ = world.allGather(new byte[0]); // some other team is still setting up
            }
        }
    }

    /** An all-gather of one team, through the world. Every PE takes part for as long as any team makes another. */
    private List<byte[]> gatherInRounds(int[] holders, byte[] mine) {
        boolean _ = world.anyOf(true);
        List<byte[]> all = world.allGather(mine);
        return IntStream.of(holders).mapToObj(all::get).toList();
    }

    /**
     * Queues a closed team's memory for {@link #reclaim}. It cannot be freed yet, because work that uses it may still
     * be in a stream, here or on a peer.
     */
    void retire(TeamCore team, List<SymmetricRegion> regions) {
        closed.add(new Closed(team.id, team.members, regions));
    }

    /**
     * Frees the memory of the teams that all their members have closed, unless some PE's GPU is busy. It must be called
     * inside a collective call on the world.
     */
    void reclaim(BooleanSupplier isBusy) {

        if (!world.anyOf(!closed.isEmpty()) || world.anyOf(isBusy.getAsBoolean())) {
            return;
        }
        List<Closed> mine = closed.stream().limit(MAX_RECLAIMED).toList();
        ByteBuffer ids = ByteBuffer.allocate(mine.size() * Long.BYTES);
        mine.forEach(team -> ids.putLong(team.id()));
        List<byte[]> all = world.allGather(ids.array());
        List<Closed> unused = mine.stream()
                .filter(team -> IntStream.of(team.members().worldPes())
                        .allMatch(member -> containsId(all.get(member), team.id())))
                .toList();
        closed.removeAll(unused);
        carriers.closeOf(id -> unused.stream().anyMatch(team -> team.id() == id));
        transports.destroyRegions(
                unused.stream().flatMap(team -> team.regions().stream()).toList(), world);
    }

    private static boolean containsId(byte[] ids, long id) {
        LongBuffer words = ByteBuffer.wrap(ids).asLongBuffer();
        return IntStream.range(0, words.limit()).anyMatch(i -> words.get(i) == id);
    }
}
