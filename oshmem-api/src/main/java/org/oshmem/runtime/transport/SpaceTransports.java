package org.oshmem.runtime.transport;

import static java.util.Objects.requireNonNull;

import java.util.BitSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import org.oshmem.MemorySpace;
import org.oshmem.OutOfSymmetricMemoryException;
import org.oshmem.ShmemException;
import org.oshmem.mca.McaException;
import org.oshmem.runtime.bootstrap.Hosts;
import org.oshmem.runtime.bootstrap.SetupGather;
import org.oshmem.runtime.util.ByteSizes;
import org.oshmem.runtime.util.LibraryThread;
import org.oshmem.runtime.util.Resources;
import org.oshmem.spi.Backing;
import org.oshmem.spi.Bootstrap;
import org.oshmem.spi.Region;
import org.oshmem.spi.Spml;
import org.oshmem.spi.Transport;

/** The transports of one memory space, the route to each peer, and the regions that they have attached. */
public final class SpaceTransports {
    /** Something besides the transports that registers regions, and must let go of them before they are freed. */
    public interface RegionUser {
        void detach(Region region);

        void close();
    }

    final int pesOnThisHost;

    private final MemorySpace space;
    private final List<Transport> transports;
    private final List<String> names;
    private final Bootstrap bootstrap;
    private final Runnable onUnmapped;
    private final int[] routes;
    private final int atomicRoute;

    /** A context in each transport, used only to ask for mappings. */
    private final Spml[] probes;

    private final BitSet usedIds = new BitSet();
    private final Set<SymmetricRegion> regions = ConcurrentHashMap.newKeySet();

    /** Whether every region so far is mapped on every PE. Agreed when a region is made. */
    private volatile boolean mapped = true;

    /** Each PE's host, named by the lowest PE that it maps. Empty if all map each other. */
    private int[] hosts = {};

    private volatile @Nullable RegionUser regionUser;
    private volatile @Nullable Region firstRegion;

    SpaceTransports(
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
        this.pesOnThisHost = Hosts.pesOnThisHost(bootstrap);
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

    public MemorySpace space() {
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
            contexts[i] = LibraryThread.adoptingThreads(transports.get(i)::openContext);
        }
        return contexts;
    }

    public boolean isMapped() {
        return mapped;
    }

    public List<Transport> transports() {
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
    void noteUnmapped(SetupGather gather, @Nullable SymmetricRegion region) {
        mapped = false;
        onUnmapped.run();
        if (region != null && space == MemorySpace.HOST && regions.size() == 1) {
            int first = IntStream.range(0, bootstrap.rank())
                    .filter(pe -> region.peers[pe] != null)
                    .findFirst()
                    .orElse(bootstrap.rank());
            hosts = gather.allGather(Integer.toString(first)).stream()
                    .mapToInt(Integer::parseInt)
                    .toArray();
        }
    }

    public int hostOf(int worldPe) {
        return hosts.length == 0 ? 0 : hosts[worldPe];
    }

    /** The components' names, in the order of {@link #transports}. */
    public List<String> names() {
        return names;
    }

    public void setRegionUser(RegionUser user) {
        regionUser = user;
    }

    /**
     * Makes a region on every member of the gather.
     *
     * @throws OutOfSymmetricMemoryException on every member if one cannot allocate or attach it
     */
    public SymmetricRegion createRegion(SetupGather gather, long bytes) {
        return requireNonNull(createRegion(gather, gather.members().all(), bytes, ByteSizes.PAGE));
    }

    /**
     * Makes a region for each of some groups within the gather, all of whose members must call.
     *
     * @param holders this PE's group; or none, to take part without getting a region
     */
    public @Nullable SymmetricRegion createRegion(SetupGather gather, int[] holders, long bytes, long alignment) {
        return new RegionMaker(this, gather, holders).make(bytes, alignment);
    }

    /** This PE's part of a new region, which no transport knows yet. */
    SymmetricRegion newRegion(long key, long bytes, long alignment) {
        Backing backing = allocate(bytes, alignment);
        SymmetricRegion region = new SymmetricRegion(space, takeId(), key, backing, bootstrap);
        regions.add(region);
        if (firstRegion == null) {
            firstRegion = region;
        }
        return region;
    }

    /** In host memory this is the world team's region, which every PE holds until the job ends. */
    Region firstRegion() {
        return requireNonNull(firstRegion);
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
            RegionUser user = regionUser;
            if (user != null) {
                steps.add(() -> user.detach(region));
            }
            steps.close();
        }
    }

    /** Collective. */
    public void destroyAllRegions(SetupGather control) {
        destroyRegions(List.copyOf(regions), control);
    }

    /** Local. No peer may use the region any more. */
    public void destroyRegion(SymmetricRegion region) {
        if (regions.remove(region)) {
            detachRegion(region);
            region.release();
            synchronized (this) {
                usedIds.clear(region.id());
            }
        }
    }

    /** Destroys regions on every member, none of which uses them any more. */
    public void destroyRegions(List<SymmetricRegion> unused, SetupGather control) {
        unused.forEach(this::detachRegion);
        control.barrier(); // CUDA forbids freeing what a peer still maps
        unused.forEach(this::destroyRegion);
        control.barrier(); // freeing GPU memory waits for running kernels, so none that waits for us may start yet
    }

    /** Gives each transport that has addresses those of all PEs. Returns whether there is one. Collective. */
    boolean connect(SetupGather gather) {
        if (!gather.anyOf(transports.stream().anyMatch(transport -> transport.address() != null))) {
            return false;
        }
        List<String> chosen = gather.allGather(names.toString());
        if (Set.copyOf(chosen).size() > 1) {
            throw new McaException("The PEs chose different spml components: " + Set.copyOf(chosen) + ".");
        }
        for (Transport transport : transports) {
            byte[] address = transport.address();
            if (address != null) {
                List<byte[]> addresses = gather.allGather(address);
                LibraryThread.adoptingThreads(() -> transport.connect(addresses));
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
        RegionUser user = regionUser;
        if (user != null) {
            steps.add(user::close);
        }
        steps.close();
    }
}
