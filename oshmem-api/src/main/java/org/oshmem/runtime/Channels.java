package org.oshmem.runtime;

import java.lang.invoke.VarHandle;
import org.jspecify.annotations.Nullable;
import org.oshmem.MemorySpace;
import org.oshmem.spi.Region;
import org.oshmem.spi.Spml;

/** One context's {@link Spml} in each transport. Those of the device open when first used. */
final class Channels {
    /** The contexts of one memory space. */
    private static final class Lanes {
        final Fabric fabric;
        final Spml[] contexts;

        Lanes(Fabric fabric) {
            this.fabric = fabric;
            this.contexts = fabric.openContexts();
        }
    }

    private static final Spml[] NONE = {};

    private final Fabrics fabrics;
    private final Lanes host;
    private volatile @Nullable Lanes device;

    /** Plain: a thread that has an operation to complete has made it, or heard of it, after this turned false. */
    private boolean direct;

    Channels(Fabrics fabrics) {
        this.fabrics = fabrics;
        this.host = new Lanes(fabrics.get(MemorySpace.HOST));
    }

    /** Called at the start, and when a region turns out not to be mapped. */
    synchronized void review() {
        direct = host.fabric.isMapped() && device == null;
    }

    /** Whether all traffic is loads and stores, so that a CPU fence does for fence and quiet. */
    boolean isDirect() {
        return direct;
    }

    Spml route(Region region, int worldPe) {
        Lanes lanes = lanes(region);
        return lanes.contexts[lanes.fabric.route(worldPe)];
    }

    Spml atomicRoute(Region region) {
        Lanes lanes = lanes(region);
        return lanes.contexts[lanes.fabric.atomicRoute()];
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
            lanes = new Lanes(fabrics.get(MemorySpace.DEVICE));
            device = lanes;
            direct = false;
        }
        return lanes;
    }

    private Spml[] deviceContexts() {
        Lanes lanes = device;
        return lanes == null ? NONE : lanes.contexts;
    }

    void fence() {
        if (host.contexts.length > 1 || device != null) {
            quiet(); // nothing orders two transports against each other but completion
        } else {
            VarHandle.releaseFence(); // for stores to mapped peers; pairs with the acquire in a wait or test
            host.contexts[0].fence();
        }
    }

    void quiet() {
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
