package org.oshmem.runtime.transport;

import java.lang.foreign.MemorySegment;
import java.lang.invoke.VarHandle;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;
import org.oshmem.MemorySpace;
import org.oshmem.runtime.waiting.Activity;
import org.oshmem.spi.Memory;
import org.oshmem.spi.Region;
import org.oshmem.spi.Spml;

/**
 * The {@link Spml}s of one context, one in each transport, and the choice between them for each operation. Those for
 * device memory are opened when they are first used.
 */
public final class ContextRoutes {
    /** This context's {@link Spml} in each transport of one memory space, in the order of those transports. */
    private static final class SpaceContexts {
        final SpaceTransports spaceTransports;
        final Spml[] contexts;

        SpaceContexts(SpaceTransports spaceTransports) {
            this.spaceTransports = spaceTransports;
            this.contexts = spaceTransports.openContexts();
        }
    }

    private static final Spml[] NONE = {};

    final Activity activity;

    private final Transports transports;
    private final SpaceContexts host;
    private volatile @Nullable SpaceContexts device;

    private volatile @Nullable Spml staging;

    /** The PEs to which a transport has ever carried an {@link Spml#post}, by world PE. */
    private final boolean[] postedTo;

    /**
     * See {@link #isDirect}. It need not be volatile. It turns false before any operation can go through a transport,
     * and a thread that must complete such an operation either made it itself or has synchronised with the thread that
     * did.
     */
    private boolean direct;

    /**
     * Counts the atomics that did not wait for their result, and took another way than the puts to their PE do. A
     * fence must complete those, since nothing else keeps a later put from overtaking them.
     */
    private final AtomicLong detours = new AtomicLong();

    private final AtomicLong completedDetours = new AtomicLong();

    ContextRoutes(Transports transports) {
        this.transports = transports;
        this.activity = transports.activity();
        this.postedTo = new boolean[transports.nPes()];
        this.host = new SpaceContexts(transports.get(MemorySpace.HOST));
    }

    /** Recomputes {@link #direct}: when the context opens, and when a region turns out not to be mapped by all PEs. */
    synchronized void updateDirect() {
        direct = host.spaceTransports.isMapped() && device == null;
    }

    /**
     * Whether all operations are plain loads and stores, so that a CPU fence is enough for {@code fence} and
     * {@code quiet}.
     */
    public boolean isDirect() {
        return direct;
    }

    Spml route(Region region, int worldPe) {
        SpaceContexts opened = contextsFor(region);
        return opened.contexts[opened.spaceTransports.route(worldPe)];
    }

    /**
     * Chooses the route between a PE's part of a region and local memory. No transport joins a host region to local GPU
     * memory, so such data are staged through a host buffer.
     */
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

    SpaceTransports hostTransports() {
        return host.spaceTransports;
    }

    void notePost(int worldPe) {
        postedTo[worldPe] = true;
    }

    /**
     * Returns once all posts have arrived; call {@link #quiet} first. A quiet alone need not complete posts, but a
     * {@link Spml#peek} that follows it returns only after the earlier posts to that PE have arrived.
     */
    void awaitPosts() {
        Region region = host.spaceTransports.firstRegion();
        Memory ignored = Memory.of(MemorySegment.ofArray(new long[1]));
        for (int pe = 0; pe < postedTo.length; pe++) {
            if (postedTo[pe]) {
                route(region, pe).peek(ignored, 0, region, 0, Long.BYTES, pe);
            }
        }
    }

    /**
     * Returns the route for an atomic. If the puts to that PE take another, it completes them first, since a fence may
     * lie between them and the atomic. For mapped memory that is only a CPU fence.
     */
    Spml atomicRoute(Region region, int worldPe) {
        SpaceContexts opened = contextsFor(region);
        int atomics = opened.spaceTransports.atomicRoute();
        int puts = opened.spaceTransports.route(worldPe);
        if (puts != atomics) {
            opened.contexts[puts].quiet();
        }
        return opened.contexts[atomics];
    }

    /** Call it after starting an atomic that may still be on its way. */
    void noteAtomic(Region region, int worldPe) {
        SpaceTransports space = contextsFor(region).spaceTransports;
        // Puts to a mapped PE are plain stores, even if its transport is that of the atomics.
        if (space.route(worldPe) != space.atomicRoute() || ((SymmetricRegion) region).peers[worldPe] != null) {
            detours.incrementAndGet();
        }
    }

    private SpaceContexts contextsFor(Region region) {
        if (region.space() == MemorySpace.HOST) {
            return host;
        }
        SpaceContexts opened = device;
        return opened != null ? opened : openDevice();
    }

    private synchronized SpaceContexts openDevice() {
        SpaceContexts opened = device;
        if (opened == null) {
            opened = new SpaceContexts(transports.get(MemorySpace.DEVICE));
            device = opened;
            direct = false;
        }
        return opened;
    }

    private Spml[] deviceContexts() {
        SpaceContexts opened = device;
        return opened == null ? NONE : opened.contexts;
    }

    public void fence() {
        if (device != null || completedDetours.get() < detours.get()) {
            // A transport's fence orders only its own operations, so where two serve one PE they must be completed.
            quiet();
        } else {
            // Orders the plain stores to mapped peers. Pairs with the acquire in the peer's wait or test.
            VarHandle.releaseFence();
            for (Spml context : host.contexts) {
                context.fence();
            }
        }
    }

    public void quiet() {
        long earlierDetours = detours.get();
        for (Spml context : host.contexts) {
            context.quiet();
        }
        for (Spml context : deviceContexts()) {
            context.quiet();
        }
        if (completedDetours.get() < earlierDetours) {
            completedDetours.accumulateAndGet(earlierDetours, Math::max);
        }
        // Completes the plain stores to mapped peers: no later load may be moved ahead of them.
        VarHandle.fullFence();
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
