package org.oshmem.runtime;

import java.nio.ByteBuffer;
import java.nio.LongBuffer;
import java.util.ArrayDeque;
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
import org.oshmem.spi.GpuKernels;

/**
 * Gives teams their GPU memory, and takes it back. Kernels and messages use a team without a collective call, so every
 * team has its memory from the moment that both it and the device exist.
 */
final class DeviceTeams {
    /** The closed teams that one vote covers, within the limit of an all-gather. */
    private static final int MAX_RECLAIMED = 256;

    /** What a team's kernels and messages use. There are no messages unless all PEs map each other. */
    record Port(long handle, @Nullable DeviceMessages messages) {}

    private record Closed(long id, Members members, List<SymmetricRegion> regions) {}

    private final Pe pe;
    private final Fabric fabric;
    private final @Nullable GpuKernels kernels;
    private final DeviceHeaders headers;
    private final Queue<Closed> closed = new ConcurrentLinkedQueue<>();

    DeviceTeams(Pe pe, Fabric fabric, @Nullable GpuKernels kernels, DeviceHeaders headers) {
        this.pe = pe;
        this.fabric = fabric;
        this.kernels = kernels;
        this.headers = headers;
    }

    /**
     * Collective on the exchange, in which {@code holders} are this PE's team.
     *
     * @param team null on a PE that only takes part
     */
    void open(Exchange exchange, int[] holders, @Nullable TeamCore team) {
        if (kernels == null) {
            return;
        }
        int n = team == null ? 1 : team.nPes();
        boolean roomy = team != null && team.members.isWorld();
        long pipes = kernels.teamBytes(n) + Bytes.roundUp(headers.teamScratchBytes(n), 256);
        long bytes = Bytes.roundUp(pipes + kernels.pipesBytes(n, roomy), Heap.PAGE);
        SymmetricRegion region = fabric.createRegion(exchange, team == null ? new int[0] : holders, bytes, Heap.PAGE);
        String problem = fabric.showToTransfer(exchange, holders, region);
        if (problem != null) {
            Stream.ofNullable(region).forEach(fabric::destroyRegion);
            throw new OutOfSymmetricMemoryException(problem);
        }
        if (team != null && region != null) {
            team.onDevice.attach(
                    region,
                    new Port(
                            kernels.openTeam(team, region, headers.teamTuning()),
                            fabric.isMapped()
                                    ? new DeviceMessages(kernels.openPipes(team, region, pipes, roomy))
                                    : null));
        }
    }

    ShmemException noMessages(String call) {
        return new ShmemException(
                Errors.at(call, pe.health()) + "messages on the GPU need PEs that all map each other's GPU memory");
    }

    /** Pipes apart from the user's. Inside a collective call on the team. */
    DeviceMessages openPipes(TeamCore team) {
        GpuKernels code = pe.device().kernels("alltoallv");
        if (!fabric.isMapped()) {
            throw noMessages("alltoallv");
        }
        boolean roomy = team.members.isWorld();
        SymmetricRegion region =
                fabric.createRegion(team.control(), Bytes.roundUp(code.pipesBytes(team.nPes(), roomy), Heap.PAGE));
        team.onDevice.own(region);
        return new DeviceMessages(code.openPipes(team, region, 0, roomy));
    }

    /**
     * For the teams that are older than the device. It goes through the world, inside a collective call on that, since
     * other threads may be in calls on the teams. In each round every PE names its first team that is still to do.
     */
    void openExisting() {
        TeamControl world = pe.world().control();
        Deque<RuntimeTeam> pending = pe.teams().stream()
                .filter(team -> team.id != TeamCore.ACTIVE_SET)
                .sorted(Comparator.comparingLong(team -> team.id))
                .collect(Collectors.toCollection(ArrayDeque::new));
        while (kernels != null && world.anyOf(!pending.isEmpty())) {
            RuntimeTeam first = pending.peek();
            List<String> named = world.allGather(Long.toString(first == null ? Long.MAX_VALUE : first.id));
            int[] holders = first == null ? new int[0] : first.members.worldPes();
            LongSummaryStatistics ids = IntStream.of(holders)
                    .mapToLong(member -> Long.parseLong(named.get(member)))
                    .summaryStatistics();
            boolean agreed = first != null && ids.getMin() == ids.getMax();
            if (agreed || (first != null && ids.getMax() > first.id)) { // a member that has gone past it has closed it
                pending.remove();
            }
            open(world, holders, agreed ? first : null);
        }
    }

    /** Its work may still be in a stream, here or on a peer, so its memory stays for now. */
    void retire(TeamCore team, List<SymmetricRegion> regions) {
        closed.add(new Closed(team.id, team.members, regions));
    }

    /** Frees what all members have closed, if no PE's GPU is at work. Inside a collective call on the world. */
    void reclaim(BooleanSupplier isBusy) {
        TeamControl world = pe.world().control();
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
        fabric.destroyRegions(
                unused.stream().flatMap(team -> team.regions().stream()).toList(), world);
    }

    private static boolean lists(byte[] ids, long id) {
        LongBuffer words = ByteBuffer.wrap(ids).asLongBuffer();
        return IntStream.range(0, words.limit()).anyMatch(i -> words.get(i) == id);
    }
}
