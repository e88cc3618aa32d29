package org.oshmem.runtime;

import static java.util.Objects.requireNonNull;

import org.jspecify.annotations.Nullable;
import org.oshmem.Cmp;
import org.oshmem.ElementType;
import org.oshmem.JobFailedException;
import org.oshmem.MemorySpace;
import org.oshmem.OutOfSymmetricMemoryException;
import org.oshmem.Shmem;
import org.oshmem.Symmetric;
import org.oshmem.SymmetricInts;
import org.oshmem.SymmetricLongs;
import org.oshmem.device.DeviceUnavailableException;
import org.oshmem.mca.McaException;
import org.oshmem.runtime.mca.Registry;
import org.oshmem.spi.Bootstrap;

/** One PE: it owns the transports, the heaps and the teams, from start to close. */
public final class Pe extends RemoteAccess implements Shmem {
    private final Registry registry;
    private final Bootstrap bootstrap;
    private final Backoff backoff;
    private final Resources resources;
    private final Fabrics fabrics;
    private final RuntimeTeam world;
    private final Heap hostHeap;
    private final PointWaits waits;
    private volatile @Nullable RuntimeDevice device;
    private int inits = 1;

    /** What a PE needs before it can have a context of its own. */
    record Foundation(Registry registry, Bootstrap bootstrap, Health health, Backoff backoff, Fabrics fabrics) {}

    static Pe start(Registry registry, Bootstrap bootstrap) {
        Health health = new Health(bootstrap);
        Resources resources = new Resources();
        resources.add(bootstrap::close);
        try {
            health.listen();
            if (bootstrap.rank() == 0) {
                registry.warnings().forEach(Log::warn);
            }
            Exchange exchange = Exchange.through(bootstrap);
            Agreement.require(exchange, registry);
            Backoff backoff = new Backoff(registry.base(), bootstrap, health);
            Fabrics fabrics = new Fabrics(registry, bootstrap, health, backoff);
            resources.add(fabrics::close);
            String problem = fabrics.open(MemorySpace.HOST, exchange);
            if (problem != null) {
                throw new McaException("The job cannot start: " + problem);
            }
            return new Pe(new Foundation(registry, bootstrap, health, backoff, fabrics), resources, exchange);
        } catch (RuntimeException | Error e) {
            if (!(e instanceof JobFailedException)) {
                bootstrap.abort(
                        bootstrap.rank(), Failure.thrownBy(bootstrap.rank(), e).reason());
            }
            health.markClosed();
            resources.close();
            throw e;
        }
    }

    private Pe(Foundation foundation, Resources resources, Exchange exchange) {
        super(foundation.health(), foundation.fabrics().openChannels(), exchange.members());
        this.registry = foundation.registry();
        this.bootstrap = foundation.bootstrap();
        this.backoff = foundation.backoff();
        this.resources = resources;
        this.fabrics = foundation.fabrics();
        Fabric hostFabric = fabrics.get(MemorySpace.HOST);
        backoff.drive(channels);
        this.world = new RuntimeTeam(
                this, foundation, exchange.members(), hostFabric.createRegion(exchange, TeamControl.bytes(nPes())));
        world.collectively("Shmem.init", () -> world.buildTable(MemorySpace.HOST));
        this.hostHeap = new Heap(this, hostFabric, registry);
        this.waits = new PointWaits(this, backoff, world.control(), bootstrap instanceof ThreadJob.Member);
    }

    /** Counts a nested init; false if this PE has closed. */
    synchronized boolean retain(Registry nested) {
        if (health.isClosed()) {
            return false;
        }
        String outer = Agreement.sharedSettings(registry);
        String inner = Agreement.sharedSettings(nested);
        if (!outer.equals(inner)) {
            throw new McaException("A nested Shmem.init asks for " + Agreement.onlyIn(inner, outer)
                    + ", but the job runs with " + Agreement.onlyIn(outer, inner) + ".");
        }
        inits++;
        return true;
    }

    Health health() {
        return health;
    }

    void onRelease(Runnable action) {
        resources.add(action);
    }

    Backoff backoff() {
        return backoff;
    }

    @Override
    public int myPe() {
        return bootstrap.rank();
    }

    @Override
    public int nPes() {
        return bootstrap.size();
    }

    @Override
    public RuntimeTeam world() {
        return world;
    }

    @Override
    public <T> Symmetric<T> malloc(ElementType<T> type, long count) {
        return hostHeap.allocate(type, count);
    }

    @Override
    public void free(Symmetric<?> array) {
        SymmetricArray<?> whole = (SymmetricArray<?>) requireNonNull(array, "free: array");
        whole.checkUsable("free", "the array", health);
        whole.allocation.heap.free(whole);
    }

    /** Completes what this PE has started on the default context and on its streams. Inside a world collective. */
    void drain() {
        RuntimeDevice gpu = device;
        if (gpu != null) {
            gpu.awaitStreams(world.waiter());
        }
        quiet();
    }

    @Override
    public void barrierAll() {
        health.check("barrierAll");
        quiet();
        world.sync("barrierAll");
    }

    @Override
    public RuntimeDevice device() {
        health.check("device");
        if (device == null) {
            world.collectively("device", this::openDevice);
        }
        return requireNonNull(device);
    }

    private void openDevice() {
        String problem = fabrics.open(MemorySpace.DEVICE, world.control());
        if (problem != null) {
            throw new DeviceUnavailableException("device: no GPU can be used: " + problem);
        }
        try {
            // The first region shows whether the PEs can map each other, which the algorithms ask.
            Fabric fabric = fabrics.get(MemorySpace.DEVICE);
            fabric.createRegion(world.control(), Heap.PAGE);
            world.buildTable(MemorySpace.DEVICE);
        } catch (McaException | OutOfSymmetricMemoryException e) {
            fabrics.close(MemorySpace.DEVICE);
            throw new DeviceUnavailableException("device: the GPU's collectives cannot be set up: " + e.getMessage());
        }
        device = new RuntimeDevice(this, fabrics.get(MemorySpace.DEVICE), registry);
    }

    @Override
    public void waitUntil(SymmetricLongs array, long index, Cmp cmp, long value) {
        waits.waitUntil((LongArray) array, index, cmp, value);
    }

    @Override
    public void waitUntil(SymmetricInts array, long index, Cmp cmp, int value) {
        waits.waitUntil((IntArray) array, index, cmp, value);
    }

    @Override
    public boolean test(SymmetricLongs array, long index, Cmp cmp, long value) {
        return waits.test((LongArray) array, index, cmp, value);
    }

    @Override
    public boolean test(SymmetricInts array, long index, Cmp cmp, int value) {
        return waits.test((IntArray) array, index, cmp, value);
    }

    @Override
    public void close() {
        int remaining;
        synchronized (this) {
            if (inits == 0) {
                return;
            }
            remaining = --inits;
        }
        try {
            if (health.hasReportedFailure()) {
                return;
            }
            if (remaining > 0) {
                barrierAll();
            } else {
                world.leave(this::meetForTheLastTime);
            }
        } catch (RuntimeException e) {
            throw health.failBecauseOf(e);
        } finally {
            if (remaining == 0) {
                release();
            }
        }
    }

    private void meetForTheLastTime() {
        drain();
        world.control().barrier();
        if (device != null) {
            fabrics.get(MemorySpace.DEVICE).destroyAllRegions(world.control());
        }
    }

    /** Gives everything back without waiting for anyone. */
    void release() {
        health.markClosed();
        resources.close();
    }

    @Override
    public String toString() {
        return "PE " + myPe() + " of " + nPes();
    }
}
