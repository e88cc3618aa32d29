package org.oshmem.runtime.transport;

import java.lang.foreign.MemorySegment;
import java.lang.invoke.VarHandle;
import org.jspecify.annotations.Nullable;
import org.oshmem.MemorySpace;
import org.oshmem.spi.Memory;
import org.oshmem.spi.Region;
import org.oshmem.spi.Spml;

/** One context's {@link Spml} in each transport. Those of the device open when first used. */
public final class ContextRoutes {
    /** The contexts of one memory space. */
    private static final class Lanes {
        final SpaceTransports inSpace;
        final Spml[] contexts;

        Lanes(SpaceTransports inSpace) {
            this.inSpace = inSpace;
            this.contexts = inSpace.openContexts();
        }
    }

    private static final Spml[] NONE = {};

    private final Transports transports;
    private final Lanes host;
    private volatile @Nullable Lanes device;

    private volatile @Nullable Spml staging;

    /** The PEs to which a transport has carried a post. */
    private final boolean[] postedTo;

    /**
     * See {@link #isDirect}. It need not be volatile: a thread that has an operation to complete either made it or
     * heard of it, and both happen after this has turned false.
     */
    private boolean direct;

    ContextRoutes(Transports transports) {
        this.transports = transports;
        this.postedTo = new boolean[transports.nPes()];
        this.host = new Lanes(transports.get(MemorySpace.HOST));
    }

    /** Called at the start, and when a region turns out not to be mapped. */
    synchronized void review() {
        direct = host.inSpace.isMapped() && device == null;
    }

    /** Whether all traffic is loads and stores, so that a CPU fence does for fence and quiet. */
    public boolean isDirect() {
        return direct;
    }

    Spml route(Region region, int worldPe) {
        Lanes lanes = lanes(region);
        return lanes.contexts[lanes.inSpace.route(worldPe)];
    }

    /** The route for data between a PE's part of a region and local memory. */
    Spml route(Region remote, Memory local, int worldPe) {
        if (remote.space() != MemorySpace.HOST || local.space() == MemorySpace.HOST) {
            return route(remote, worldPe);
        }
        Spml known = staging;
        if (known == null) {
            known = transports.stagingOver(this);
            staging = known;
        }
        return known;
    }

    void notePost(int worldPe) {
        postedTo[worldPe] = true;
    }

    /** After {@link #quiet}, which need not complete posts: a peek returns only once the posts before it have arrived. */
    void awaitPosts() {
        Region region = host.inSpace.firstRegion();
        Memory ignored = Memory.of(MemorySegment.ofArray(new long[1]));
        for (int pe = 0; pe < postedTo.length; pe++) {
            if (postedTo[pe]) {
                route(region, pe).peek(ignored, 0, region, 0, Long.BYTES, pe);
            }
        }
    }

    Spml atomicRoute(Region region) {
        Lanes lanes = lanes(region);
        return lanes.contexts[lanes.inSpace.atomicRoute()];
    }

    private Lanes lanes(Region region) {
        if (region.space() == MemorySpace.HOST) {
            return host;
        }
        Lanes lanes = device;
        return lanes != null ? lanes : openDevice();
    }

    private synchronized Lanes openDevice() {
        Lanes lanes = device;
        if (lanes == null) {
            lanes = new Lanes(transports.get(MemorySpace.DEVICE));
            device = lanes;
            direct = false;
        }
        return lanes;
    }

    private Spml[] deviceContexts() {
        Lanes lanes = device;
        return lanes == null ? NONE : lanes.contexts;
    }

    public void fence() {
        if (host.contexts.length > 1 || device != null) {
            quiet(); // nothing orders two transports against each other but completion
        } else {
            VarHandle.releaseFence(); // for stores to mapped peers; pairs with the acquire in a wait or test
            host.contexts[0].fence();
        }
    }

    public void quiet() {
        for (Spml context : host.contexts) {
            context.quiet();
        }
        for (Spml context : deviceContexts()) {
            context.quiet();
        }
        VarHandle.fullFence(); // for stores to mapped peers: no later load may pass them
    }

    int progress() {
        int work = 0;
        for (Spml context : host.contexts) {
            work += context.progress();
        }
        for (Spml context : deviceContexts()) {
            work += context.progress();
        }
        return work;
    }

    synchronized void close(MemorySpace space) {
        for (Spml context : space == MemorySpace.HOST ? host.contexts : deviceContexts()) {
            context.close();
        }
        if (space != MemorySpace.HOST) {
            device = null;
        }
    }
}
