package org.oshmem.runtime.transport;

import static java.util.Objects.requireNonNull;

import java.nio.file.Path;
import java.util.BitSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;
import org.oshmem.MemorySpace;
import org.oshmem.OutOfSymmetricMemoryException;
import org.oshmem.ShmemException;
import org.oshmem.jvm.LibcCopy;
import org.oshmem.runtime.bootstrap.Hosts;
import org.oshmem.runtime.bootstrap.SetupGather;
import org.oshmem.runtime.bootstrap.SharedArenas;
import org.oshmem.runtime.bootstrap.ThreadJob;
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
    /** Something other than a transport that registers regions, and must detach them before they are freed. */
    public interface RegionUser {
        void detach(Region region);

        void close();
    }

    /** Null for device memory, which a GPU's driver does not overcommit. */
    final @Nullable RoomCheck roomCheck;

    private final MemorySpace space;
    private final Bootstrap bootstrap;
    private final Runnable onUnmapped;
    private final int[] routes;

    // These change only during the handshake. A thread that aborts the job may read the first even then.
    private volatile List<Transport> transports = List.of();
    private List<String> names = List.of();
    private int atomicRoute = -1;

    /** A context in a transport, by its name, used only to ask where peers' memory is mapped. */
    private final Map<String, Spml> mappingContexts = new ConcurrentHashMap<>();

    public final JobWideRegions jobWide = new JobWideRegions();

    private final BitSet usedRegionIds = new BitSet();
    private final Set<SymmetricRegion> regions = ConcurrentHashMap.newKeySet();

    /**
     * Whether, in every region so far, each PE maps the parts of all the others. The PEs agree on it as they make each
     * region.
     */
    private volatile boolean mapped = true;

    /**
     * Each PE's host, identified by the lowest PE whose memory it maps. PEs of one machine that cannot map each other
     * thus count as being on different hosts. It is empty for device memory.
     */
    private int[] hosts = {};

    private volatile Islands islands = Islands.NONE;
    private volatile @Nullable RegionUser regionUser;
    private volatile @Nullable SymmetricRegion firstRegion;

    SpaceTransports(MemorySpace space, Bootstrap bootstrap, Runnable onUnmapped) {
        this.onUnmapped = onUnmapped;
        this.space = space;
        this.bootstrap = bootstrap;
        this.roomCheck = space != MemorySpace.HOST
                ? null
                : new RoomCheck(
                        Path.of("/"),
                        MappingBudget.OF_THIS_PROCESS,
                        bootstrap::sharesHost,
                        Hosts.pesOnThisHost(bootstrap),
                        bootstrap instanceof ThreadJob.Member);
        this.routes = new int[bootstrap.size()];
    }

    /** Routes operations through these transports, which include all earlier ones, and takes over closing them. */
    void use(List<Transport> chosen, List<String> theirNames) {
        transports = List.copyOf(chosen);
        names = List.copyOf(theirNames);
        for (int pe = 0; pe < routes.length; pe++) {
            routes[pe] = route(transports, pe);
        }
        int reachesAll = 0;
        while (reachesAll < transports.size()
                && firstUnreached(List.of(transports.get(reachesAll)), routes.length) >= 0) {
            reachesAll++;
        }
        atomicRoute = reachesAll < transports.size() ? reachesAll : -1;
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

    /**
     * Returns the index of the transport for all atomics. They must all go the same way, because the atomics of a CPU
     * and those of a network card are not atomic with respect to each other.
     */
    int atomicRoute() {
        if (atomicRoute < 0) {
            throw new ShmemException("atomics need one spml that reaches every PE, and none of " + names + " does");
        }
        return atomicRoute;
    }

    boolean hasAtomicRoute() {
        return atomicRoute >= 0;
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

    /** {@link Transport#watchProcess}, of the transport for puts and gets to that PE. */
    public @Nullable BooleanSupplier watchProcess(int worldPe) {
        return transports.get(routes[worldPe]).watchProcess(worldPe);
    }

    /** Records where a peer's part is mapped; false if it is not. */
    boolean map(SymmetricRegion region, int worldPe) {
        return region.map(worldPe, mappingContext(worldPe));
    }

    private Spml mappingContext(int worldPe) {
        String name = names.get(routes[worldPe]);
        Spml known = mappingContexts.get(name);
        return known != null
                ? known
                : mappingContexts.computeIfAbsent(
                        name, _ -> transports.get(routes[worldPe]).openContext());
    }

    /** Records that some PE could not map all parts of a region. */
    void noteUnmapped() {
        mapped = false;
        onUnmapped.run();
    }

    /** Records the region in which the PEs have met, and the {@link #hosts} that its mappings show. */
    void noteFirstRegion(SymmetricRegion region, int[] hostOfEachPe) {
        firstRegion = region;
        hosts = hostOfEachPe;
    }

    public int hostOf(int worldPe) {
        return hosts.length == 0 ? 0 : hosts[worldPe];
    }

    /** Finds out from a region of device memory, which every PE holds, who maps whom. Collective. */
    public void findIslands(SetupGather world, Region region) {
        islands = Islands.agreeOn(world, pe -> mappingContext(pe).mappedAddress(region, pe) != 0);
    }

    public Islands islands() {
        return islands;
    }

    /** The components' names, in the order of {@link #transports}. */
    public List<String> names() {
        return names;
    }

    /** Makes the host's puts and gets go through {@code detour}, to the PEs that no transport reaches. */
    public void serveUnreached(Spml detour) {
        for (Transport transport : transports) {
            if (transport instanceof NoRoute noRoute) {
                noRoute.use(detour);
            }
        }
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
     * Like {@link #createRegion(SetupGather, long)}, but the members may form several groups, each of which gets a
     * region of its own. All members of the gather must call it.
     *
     * @param holders the members in this PE's group; empty to take part without getting a region
     * @return null if {@code holders} is empty
     */
    public @Nullable SymmetricRegion createRegion(SetupGather gather, int[] holders, long bytes, long alignment) {
        return new RegionMaker(this, gather, holders).make(bytes, alignment);
    }

    /** Allocates this PE's part of a new region, which is not yet exported or attached. */
    SymmetricRegion newRegion(long key, int firstHolder, long bytes, long alignment) {
        Backing backing = allocate(key, firstHolder, bytes, alignment);
        SymmetricRegion region = new SymmetricRegion(space, takeId(), key, backing, bootstrap);
        regions.add(region);
        if (firstRegion == null) {
            firstRegion = region;
        }
        return region;
    }

    /** Returns a region that every PE holds until the job ends. In host memory it is the world team's. */
    public SymmetricRegion firstRegion() {
        return requireNonNull(firstRegion);
    }

    private Backing allocate(long key, int firstHolder, long bytes, long alignment) {
        for (Transport transport : transports) {
            Backing backing = transport.allocate(bytes, alignment);
            if (backing != null) {
                return backing;
            }
        }
        if (space != MemorySpace.HOST) {
            throw new ShmemException("none of the spml components " + names + " can allocate " + space + " memory");
        }
        return new ArenaBacking(
                bytes,
                alignment,
                bootstrap instanceof ThreadJob.Member member
                        ? member.arenas().lease(key, firstHolder)
                        : SharedArenas.unshared());
    }

    private synchronized int takeId() {
        int id = usedRegionIds.nextClearBit(0);
        usedRegionIds.set(id);
        return id;
    }

    /** Makes the transports forget a region and the peers' parts of it. Only the first call has an effect. */
    private void detachRegion(SymmetricRegion region) {
        if (region.markDetached()) {
            jobWide.remove(region);
            Resources steps = new Resources();
            for (Transport transport : transports) {
                steps.add(() -> transport.detach(region));
            }
            RegionUser user = regionUser;
            if (user != null) {
                steps.add(() -> user.detach(region));
            }
            LibcCopy.suspend(steps::close);
        }
    }

    /** Destroys every region of this memory space. Collective. */
    public void destroyAllRegions(SetupGather gather) {
        destroyRegions(List.copyOf(regions), gather);
    }

    /** Frees this PE's part of a region, without communicating. No peer may use it any more. */
    public void destroyRegion(SymmetricRegion region) {
        if (regions.remove(region)) {
            detachRegion(region);
            LibcCopy.suspend(region::release);
            synchronized (this) {
                usedRegionIds.clear(region.id());
            }
        }
    }

    /** Destroys regions that no member uses any more. Collective. */
    public void destroyRegions(List<SymmetricRegion> unused, SetupGather gather) {
        unused.forEach(this::detachRegion);
        // CUDA forbids freeing memory that a peer still maps.
        gather.barrier();
        unused.forEach(this::destroyRegion);
        // Freeing GPU memory waits for running kernels, so no peer may yet start a kernel that waits for this PE.
        gather.barrier();
    }

    void abort() {
        transports.forEach(Transport::abort);
    }

    void close() {
        Resources steps = new Resources();
        for (int i = 0; i < transports.size(); i++) {
            steps.add(transports.get(i)::close);
            Spml context = mappingContexts.get(names.get(i));
            if (context != null) {
                steps.add(context::close);
            }
        }
        for (SymmetricRegion region : regions) {
            steps.add(() -> destroyRegion(region));
        }
        RegionUser user = regionUser;
        if (user != null) {
            steps.add(user::close);
        }
        LibcCopy.suspend(steps::close);
    }
}
