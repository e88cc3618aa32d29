package org.oshmem.runtime;

import static java.util.Objects.requireNonNull;

import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import org.oshmem.MemorySpace;
import org.oshmem.OutOfSymmetricMemoryException;
import org.oshmem.ShmemException;
import org.oshmem.mca.McaException;
import org.oshmem.spi.Backing;
import org.oshmem.spi.Bootstrap;
import org.oshmem.spi.Gpu;
import org.oshmem.spi.GpuKernels;
import org.oshmem.spi.Spml;
import org.oshmem.spi.Transfer;
import org.oshmem.spi.Transport;

/** The transports of one memory space, the route to each peer, and the regions that they have attached. */
final class Fabric {
    final int pesOnThisHost;

    private final MemorySpace space;
    private final List<Transport> transports;
    private final List<String> names;
    private final Bootstrap bootstrap;
    private final Runnable onUnmapped;
    private final int[] routes;
    private final int atomicRoute;

    /** A context of the fabric's own, to ask for mappings. */
    private final Spml[] probes;

    private final BitSet usedIds = new BitSet();
    private final Set<SymmetricRegion> regions = ConcurrentHashMap.newKeySet();

    /** Whether every region so far is mapped on every PE. Agreed when a region is made. */
    private volatile boolean mapped = true;

    /** For each PE, the first that it maps. Empty if all map each other. */
    private int[] hosts = {};

    /** How kernels reach the PEs that they do not map. */
    private volatile @Nullable Transfer transfer;

    Fabric(
            MemorySpace space,
            List<Transport> transports,
            List<String> names,
            Bootstrap bootstrap,
            Runnable onUnmapped) {
        this.onUnmapped = onUnmapped;
        this.space = space;
        this.transports = List.copyOf(transports);
        this.names = List.copyOf(names);
        this.bootstrap = bootstrap;
        this.pesOnThisHost = Backoff.pesOnThisHost(bootstrap);
        this.routes = new int[bootstrap.size()];
        for (int pe = 0; pe < routes.length; pe++) {
            routes[pe] = route(transports, pe);
        }
        int reachesAll = 0;
        while (reachesAll < transports.size()
                && firstUnreached(List.of(transports.get(reachesAll)), routes.length) >= 0) {
            reachesAll++;
        }
        this.atomicRoute = reachesAll < transports.size() ? reachesAll : -1;
        this.probes = openContexts();
    }

    private static int route(List<Transport> transports, int pe) {
        for (int i = 0; i < transports.size(); i++) {
            if (transports.get(i).reaches(pe)) {
                return i;
            }
        }
        return -1;
    }

    static int firstUnreached(List<Transport> transports, int nPes) {
        for (int pe = 0; pe < nPes; pe++) {
            if (route(transports, pe) < 0) {
                return pe;
            }
        }
        return -1;
    }

    MemorySpace space() {
        return space;
    }

    /** The index of the transport for puts and gets to a PE. */
    int route(int worldPe) {
        return routes[worldPe];
    }

    /** The index of the one transport that all atomics take, since those of two kinds of hardware do not exclude each other. */
    int atomicRoute() {
        if (atomicRoute < 0) {
            throw new ShmemException("atomics need one spml that reaches every PE, and none of " + names + " does");
        }
        return atomicRoute;
    }

    Spml[] openContexts() {
        Spml[] contexts = new Spml[transports.size()];
        for (int i = 0; i < contexts.length; i++) {
            contexts[i] = transports.get(i).openContext();
        }
        return contexts;
    }

    boolean isMapped() {
        return mapped;
    }

    List<Transport> transports() {
        return transports;
    }

    /** Whether that transport attaches a PE's part of each region. */
    boolean attaches(int transport, int worldPe) {
        return transport == routes[worldPe] || transport == atomicRoute;
    }

    /** Records where a peer's part is mapped; false if it is not. */
    boolean map(SymmetricRegion region, int worldPe) {
        return region.map(worldPe, probes[routes[worldPe]]);
    }

    /** A region has turned out not to be mapped by all. The first, which all PEs hold, shows who maps whom. */
    void noteUnmapped(Exchange exchange, @Nullable SymmetricRegion region) {
        mapped = false;
        onUnmapped.run();
        if (region != null && space == MemorySpace.HOST && regions.size() == 1) {
            int first = IntStream.range(0, bootstrap.rank())
                    .filter(pe -> region.peers[pe] != null)
                    .findFirst()
                    .orElse(bootstrap.rank());
            hosts = exchange.allGather(Integer.toString(first)).stream()
                    .mapToInt(Integer::parseInt)
                    .toArray();
        }
    }

    int hostOf(int worldPe) {
        return hosts.length == 0 ? 0 : hosts[worldPe];
    }

    /** Null if the GPU runs none. */
    @Nullable
    GpuKernels kernels() {
        return gpu().kernels();
    }

    /** Closes the one that it had. */
    void setTransfer(@Nullable Transfer next) {
        Transfer old = transfer;
        transfer = next;
        if (old != null) {
            old.close();
        }
    }

    /**
     * Registers a region with the transfer, if there is one, and returns the first member's problem. Collective.
     *
     * @param region null on a member that only takes part
     */
    @Nullable
    String showToTransfer(Exchange exchange, int[] holders, @Nullable SymmetricRegion region) {
        Transfer own = transfer;
        if (own == null) {
            return null;
        }
        byte[][] handle = {{}};
        String problem =
                exchange.firstProblem(region == null ? null : Exchange.problemOf(() -> handle[0] = own.export(region)));
        if (problem != null) {
            return problem;
        }
        Map<Integer, byte[]> handles = new HashMap<>();
        exchange.gatherFrom(holders, handle[0])
                .forEach((member, theirs) -> handles.put(exchange.members().worldPe(member), theirs));
        return exchange.firstProblem(region == null ? null : Exchange.problemOf(() -> own.attach(region, handles)));
    }

    Gpu gpu() {
        for (Transport transport : transports) {
            Gpu gpu = transport.gpu();
            if (gpu != null) {
                return gpu;
            }
        }
        throw new McaException("none of the spml components " + names + " provides a GPU");
    }

    /**
     * Makes a region on every member of the exchange.
     *
     * @throws OutOfSymmetricMemoryException on every member if one cannot allocate or attach it
     */
    SymmetricRegion createRegion(Exchange exchange, long bytes) {
        return requireNonNull(
                createRegion(exchange, Members.strided(0, 1, exchange.members().size()), bytes, Heap.PAGE));
    }

    /**
     * Makes a region for each of some groups within the exchange, all of whose members must call.
     *
     * @param holders this PE's group; or none, to take part without getting a region
     */
    @Nullable
    SymmetricRegion createRegion(Exchange exchange, int[] holders, long bytes, long alignment) {
        return new RegionMaker(this, exchange, holders).make(bytes, alignment);
    }

    /** This PE's part of a new region, which no transport knows yet. */
    SymmetricRegion newRegion(long key, long bytes, long alignment) {
        Backing backing = allocate(bytes, alignment);
        SymmetricRegion region = new SymmetricRegion(space, takeId(), key, backing, bootstrap);
        regions.add(region);
        return region;
    }

    private Backing allocate(long bytes, long alignment) {
        for (Transport transport : transports) {
            Backing backing = transport.allocate(bytes, alignment);
            if (backing != null) {
                return backing;
            }
        }
        if (space != MemorySpace.HOST) {
            throw new ShmemException("none of the spml components " + names + " can allocate " + space + " memory");
        }
        return new ArenaBacking(bytes, alignment);
    }

    private synchronized int takeId() {
        int id = usedIds.nextClearBit(0);
        usedIds.set(id);
        return id;
    }

    /** Lets go of the peers' parts of a region. */
    private void detachRegion(SymmetricRegion region) {
        if (region.markDetached()) {
            Resources steps = new Resources();
            for (Transport transport : transports) {
                steps.add(() -> transport.detach(region));
            }
            Transfer own = transfer;
            if (own != null) {
                steps.add(() -> own.detach(region));
            }
            steps.close();
        }
    }

    void destroyAllRegions(TeamControl control) {
        destroyRegions(List.copyOf(regions), control);
    }

    /** Local. No peer may use the region any more. */
    void destroyRegion(SymmetricRegion region) {
        if (regions.remove(region)) {
            detachRegion(region);
            region.release();
            synchronized (this) {
                usedIds.clear(region.id());
            }
        }
    }

    /** Destroys regions on every member, none of which uses them any more. */
    void destroyRegions(List<SymmetricRegion> unused, TeamControl control) {
        unused.forEach(this::detachRegion);
        control.barrier(); // CUDA forbids freeing what a peer still maps
        unused.forEach(this::destroyRegion);
        control.barrier(); // freeing GPU memory waits for running kernels, so none that waits for us may start yet
    }

    /** Gives each transport that has addresses those of all PEs. Returns whether there is one. Collective. */
    boolean connect(Exchange exchange) {
        if (!exchange.anyOf(transports.stream().anyMatch(transport -> transport.address() != null))) {
            return false;
        }
        List<String> chosen = exchange.allGather(names.toString());
        if (Set.copyOf(chosen).size() > 1) {
            throw new McaException("The PEs chose different spml components: " + Set.copyOf(chosen) + ".");
        }
        for (Transport transport : transports) {
            byte[] address = transport.address();
            if (address != null) {
                transport.connect(exchange.allGather(address));
            }
        }
        return true;
    }

    void abort() {
        transports.forEach(Transport::abort);
    }

    void close() {
        Resources steps = new Resources();
        for (int i = 0; i < probes.length; i++) {
            steps.add(transports.get(i)::close);
            steps.add(probes[i]::close);
        }
        for (SymmetricRegion region : regions) {
            steps.add(() -> destroyRegion(region));
        }
        steps.add(() -> setTransfer(null));
        steps.close();
    }
}
