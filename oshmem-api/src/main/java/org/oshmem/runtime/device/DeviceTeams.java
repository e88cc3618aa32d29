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
 * Gives teams their GPU memory, and takes it back. Kernels and messages use a team without a collective call, so every
 * team has its memory from the moment that both it and the device exist.
 */
final class DeviceTeams {
    /** The closed teams that one vote covers, within the limit of an all-gather. */
    private static final int MAX_RECLAIMED = 256;

    /** What a team's kernels and messages use. There are no messages unless all PEs map each other. */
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
     * Gives one team its memory. Collective on the gather, in which {@code holders} are that team's members.
     *
     * @param onDevice null on a PE that only takes part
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

    /** What a kernel is given as its PE. */
    long worldHandle() {
        return worldHandle;
    }

    ShmemException noMessages(String call) {
        return new ShmemException(
                Errors.at(call, health) + "messages on the GPU need PEs that all map each other's GPU memory");
    }

    /** Pipes apart from the user's. Inside a collective call on the team. */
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
     * For the teams that are older than the device. It goes through the world, inside a collective call on that, since
     * other threads may be in calls on the teams. In each round every PE names its first team that is still to do.
     */
    void openExisting(Collection<TeamOnDevice> teams) {
        Deque<TeamOnDevice> pending = teams.stream()
                .filter(team -> team.runsKernels)
                .sorted(Comparator.comparingLong(onDevice -> onDevice.team.id))
                .collect(Collectors.toCollection(ArrayDeque::new));
        while (kernels != null && world.anyOf(!pending.isEmpty())) {
            TeamOnDevice next = pending.peek();
            TeamCore first = next == null ? null : next.team;
            List<String> named = world.allGather(Long.toString(first == null ? Long.MAX_VALUE : first.id));
            int[] holders = first == null ? new int[0] : first.members.worldPes();
            LongSummaryStatistics ids = IntStream.of(holders)
                    .mapToLong(member -> Long.parseLong(named.get(member)))
                    .summaryStatistics();
            boolean agreed = first != null && ids.getMin() == ids.getMax();
            if (agreed || (first != null && ids.getMax() > first.id)) { // a member that has gone past it has closed it
                pending.remove();
            }
            open(world, holders, agreed ? next : null);
        }
    }

    /** Its work may still be in a stream, here or on a peer, so its memory stays for now. */
    void retire(TeamCore team, List<SymmetricRegion> regions) {
        closed.add(new Closed(team.id, team.members, regions));
    }

    /** Frees what all members have closed, if no PE's GPU is at work. Inside a collective call on the world. */
    void reclaim(BooleanSupplier isBusy) {

        if (!world.anyOf(!closed.isEmpty()) || world.anyOf(isBusy.getAsBoolean())) {
            return;
        }
        List<Closed> mine = closed.stream().limit(MAX_RECLAIMED).toList();
        ByteBuffer ids = ByteBuffer.allocate(mine.size() * Long.BYTES);
        mine.forEach(team -> ids.putLong(team.id()));
        List<byte[]> all = world.allGather(ids.array());
        List<Closed> unused = mine.stream()
                .filter(team ->
                        IntStream.of(team.members().worldPes()).allMatch(member -> lists(all.get(member), team.id())))
                .toList();
        closed.removeAll(unused);
        transports.destroyRegions(
                unused.stream().flatMap(team -> team.regions().stream()).toList(), world);
    }

    private static boolean lists(byte[] ids, long id) {
        LongBuffer words = ByteBuffer.wrap(ids).asLongBuffer();
        return IntStream.range(0, words.limit()).anyMatch(i -> words.get(i) == id);
    }
}
