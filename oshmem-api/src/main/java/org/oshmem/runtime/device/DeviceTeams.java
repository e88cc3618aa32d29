package org.oshmem.runtime.device;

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
import org.oshmem.runtime.bootstrap.SetupGather;
import org.oshmem.runtime.collective.TeamControl;
import org.oshmem.runtime.collective.TeamCore;
import org.oshmem.runtime.health.Errors;
import org.oshmem.runtime.health.Health;
import org.oshmem.runtime.mca.DeviceHeaders;
import org.oshmem.runtime.transport.SpaceTransports;
import org.oshmem.runtime.transport.SymmetricRegion;
import org.oshmem.runtime.util.ByteSizes;
import org.oshmem.runtime.util.Members;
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
     * @param pipes null unless all PEs map each other's GPU memory, which messages need
     */
    record Port(long handle, @Nullable DevicePipes pipes) {}

    private record Closed(long id, Members members, List<SymmetricRegion> regions) {}

    private final TeamControl world;
    private final Health health;
    private final SpaceTransports transports;
    private final KernelRoute route;
    private final @Nullable GpuKernels kernels;
    private final DeviceHeaders headers;
    private final Queue<Closed> closed = new ConcurrentLinkedQueue<>();
    private long worldHandle;

    DeviceTeams(
            TeamCore world,
            SpaceTransports transports,
            KernelRoute route,
            @Nullable GpuKernels kernels,
            DeviceHeaders headers) {
        this.world = world.control;
        this.health = world.health;
        this.transports = transports;
        this.route = route;
        this.kernels = kernels;
        this.headers = headers;
    }

    /**
     * Allocates a team's GPU memory. Collective on the gather.
     *
     * @param holders the members of the gather that belong to this PE's team
     * @param onDevice null on a PE that takes part without getting any
     */
    void open(SetupGather gather, int[] holders, @Nullable TeamOnDevice onDevice) {
        if (kernels == null) {
            return;
        }
        TeamCore team = onDevice == null ? null : onDevice.team;
        int n = team == null ? 1 : team.nPes();
        boolean roomy = team != null && team.members.isWorld();
        long pipes = kernels.teamBytes(n) + ByteSizes.roundUp(headers.teamScratchBytes(n), 256);
        long bytes = ByteSizes.roundUp(pipes + kernels.pipesBytes(n, roomy), ByteSizes.PAGE);
        SymmetricRegion region =
                transports.createRegion(gather, team == null ? new int[0] : holders, bytes, ByteSizes.PAGE);
        String problem = route.register(gather, holders, region);
        if (problem != null) {
            Stream.ofNullable(region).forEach(transports::destroyRegion);
            throw new OutOfSymmetricMemoryException(problem);
        }
        if (onDevice != null && team != null && region != null) {
            long handle = kernels.openTeam(team, region, headers.teamTuning());
            DevicePipes own =
                    transports.isMapped() ? new DevicePipes(kernels.openPipes(team, region, pipes, roomy)) : null;
            onDevice.attach(region, new Port(handle, own));
            worldHandle = team.id == TeamCore.WORLD ? handle : worldHandle;
        }
    }

    /** Returns the world team's handle, which is what a kernel gets as its {@code oshmem::Shmem} parameter. */
    long worldHandle() {
        return worldHandle;
    }

    ShmemException noMessages(String call) {
        return new ShmemException(
                Errors.at(call, health) + "messages on the GPU need PEs that all map each other's GPU memory");
    }

    /**
     * Opens a second set of pipes for alltoallv, so that its blocks never mix with the user's messages. It must be
     * called inside a collective call on the team.
     */
    DevicePipes openPipes(GpuKernels code, TeamOnDevice onDevice) {
        TeamCore team = onDevice.team;
        if (!transports.isMapped()) {
            throw noMessages("alltoallv");
        }
        boolean roomy = team.members.isWorld();
        SymmetricRegion region = transports.createRegion(
                team.control, ByteSizes.roundUp(code.pipesBytes(team.nPes(), roomy), ByteSizes.PAGE));
        onDevice.own(region);
        return new DevicePipes(code.openPipes(team, region, 0, roomy));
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
            open(world, holders, agreed ? next : null);
        }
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
        transports.destroyRegions(
                unused.stream().flatMap(team -> team.regions().stream()).toList(), world);
    }

    private static boolean containsId(byte[] ids, long id) {
        LongBuffer words = ByteBuffer.wrap(ids).asLongBuffer();
        return IntStream.range(0, words.limit()).anyMatch(i -> words.get(i) == id);
    }
}
