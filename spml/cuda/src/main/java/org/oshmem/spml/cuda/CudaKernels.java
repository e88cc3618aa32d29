package org.oshmem.spml.cuda;

import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.oshmem.ShmemException;
import org.oshmem.spi.GpuKernels;
import org.oshmem.spi.GpuPort;
import org.oshmem.spi.Group;
import org.oshmem.spi.Region;
import org.oshmem.spml.cuda.compile.KernelSource;
import org.oshmem.spml.cuda.compile.ModuleImage;
import org.oshmem.spml.cuda.driver.GpuShare;
import org.oshmem.spml.cuda.driver.Placement;
import org.oshmem.spml.cuda.memory.PeerTable;
import org.oshmem.spml.cuda.stream.CudaGraph;
import org.oshmem.spml.cuda.stream.CudaStream;

/**
 * What communicating kernels need. It is made once the first region is attached, since only then do the PEs know each
 * other's GPUs.
 */
final class CudaKernels implements GpuKernels {
    /**
     * The slots in each pipe of a team other than the world. They are few, because a job may have hundreds of teams.
     */
    private static final int FEW_SLOTS = 8;

    /** For the library's own kernels, which address only the PEs of this PE's island. */
    final DeviceState state;

    /** For users' kernels. It is the same object as {@link #state}, unless they need a transfer. */
    final DeviceState usersState;

    private final @Nullable TransferPort bridge;
    private final CudaPort port;
    final GpuShare share;
    final boolean waitsInStreams;

    /** See {@link PeerTable#sharesAddresses}. */
    private final boolean sharesAddresses;

    /** Messages for which streams wait are counted with atomics on the peer, so they need links that have those. */
    private final boolean pipesWaitInStreams;

    private final CudaGpu gpu;
    private final Map<ByteBuffer, CudaModule> modules = new HashMap<>();
    private final Map<Region, CudaPipes> pipes = new ConcurrentHashMap<>();

    CudaKernels(CudaGpu gpu, PeerTable peers) {
        this.gpu = gpu;
        Placement placement = peers.placement();
        this.share = placement.shareOf(gpu.context.multiprocessors);
        this.sharesAddresses = peers.sharesAddresses();
        this.waitsInStreams = placement.waitsInStreams(gpu.options.waitIn());
        this.pipesWaitInStreams = waitsInStreams && peers.isAtomic();
        if (waitsInStreams) {
            gpu.releaser.prepare(gpu.streamWords());
        }
        CudaGraph.growReserve(gpu.context, (CudaStream) gpu.defaultStream(), gpu.job.waiter());
        this.state = gpu.newState(gpu.watch, peers::maps, false);
        boolean isDirect =
                peers.isAtomic() && IntStream.range(0, gpu.job.nPes()).allMatch(pe -> usersKernelsMap(gpu, pe));
        this.usersState = isDirect ? state : gpu.newState(gpu.watch, pe -> usersKernelsMap(gpu, pe), true);
        this.bridge = isDirect ? null : new TransferPort(gpu);
        this.port = new CudaPort(gpu);
    }

    private static boolean usersKernelsMap(CudaGpu gpu, int pe) {
        int me = gpu.job.myPe();
        return gpu.peers.maps(pe)
                && switch (gpu.options.kernelPeers()) {
                    case "none" -> pe == me;
                    case "pairs" -> pe / 2 == me / 2;
                    default -> true;
                };
    }

    private Stream<DeviceState> states() {
        return Stream.of(state, usersState).distinct();
    }

    @Override
    public @Nullable Bridge bridge() {
        return bridge;
    }

    @Override
    public GpuPort port() {
        return port;
    }

    @Override
    public byte[] compile(String name, String source, Map<String, String> headers) {
        // An editor's byte-order mark is no part of the program.
        String text = source.startsWith("\uFEFF") ? source.substring(1) : source;
        if (text.indexOf(0) >= 0 || name.indexOf(0) >= 0) {
            throw new ShmemException(
                    "the source or its name holds a NUL character; if it was read from a file, is that UTF-16?");
        }
        return gpu.cache.get(new KernelSource(name, text, new TreeMap<>(headers)));
    }

    @Override
    public synchronized GpuKernels.Module load(byte[] image, List<String> markers) {
        byte[] terminated = Arrays.copyOf(image, image.length + 1); // the driver reads PTX up to a NUL
        CudaFunction.Environment environment =
                new CudaFunction.Environment(gpu.context, share, usersState.address(), gpu.job.nPes(), bridge);
        return modules.computeIfAbsent(
                ByteBuffer.wrap(terminated),
                _ -> new CudaModule(
                        environment, bridge == null ? ModuleImage.withoutTransfers(terminated) : terminated, markers));
    }

    @Override
    public void addToHeap(Region region) {
        states().forEach(each -> each.add(region));
    }

    @Override
    public long teamBytes(int nPes) {
        return DeviceState.teamBytes(nPes);
    }

    @Override
    public long openTeam(Group group, Region region, long[] tuning) {
        gpu.builtIns.loadTheRest(); // opening the world team is the last step before kernels may run
        usersState.writeTeam(group, region, tuning);
        return region.address();
    }

    private int slots(boolean roomy) {
        return roomy ? Integer.highestOneBit(gpu.options.pipeSlots()) : FEW_SLOTS;
    }

    @Override
    public long pipesBytes(int nPes, boolean roomy) {
        return Math.ceilDiv(nPes * CudaPipes.pipeBytes(slots(roomy)), 256) * 256;
    }

    @Override
    public Pipes openPipes(Group group, Region region, long offset, boolean roomy) {
        gpu.builtIns.loadTheRest();
        int slots = slots(roomy);
        CudaPipes opened = new CudaPipes(
                group,
                region,
                offset,
                slots,
                gpu.peers,
                state,
                sharesAddresses,
                pipesWaitInStreams,
                gpu.streamWords(),
                lanes -> new ExchangeLaunch(
                        gpu.context, gpu.builtIns, gpu.pool, share, gpu.maxBlocks(), state.address(), slots, lanes));
        pipes.put(region, opened);
        return opened;
    }

    @Override
    public @Nullable String fault() {
        return gpu.watch.fault();
    }

    @Override
    public @Nullable Stuck stuck() {
        return gpu.watch.stuck();
    }

    void forget(Region region) {
        states().forEach(each -> each.remove(region));
        CudaPipes gone = pipes.remove(region);
        if (gone != null) {
            gone.close();
        }
    }

    synchronized void close() {
        states().forEach(DeviceState::close);
        port.close();
        if (bridge != null) {
            bridge.close();
        }
        modules.values().forEach(CudaModule::unload);
    }
}
