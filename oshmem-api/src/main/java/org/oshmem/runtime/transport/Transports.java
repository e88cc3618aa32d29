package org.oshmem.runtime.transport;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;
import org.oshmem.JobFailedException;
import org.oshmem.MemorySpace;
import org.oshmem.runtime.bootstrap.SetupGather;
import org.oshmem.runtime.bootstrap.ThreadJob;
import org.oshmem.runtime.health.Health;
import org.oshmem.runtime.mca.Registry;
import org.oshmem.runtime.util.Log;
import org.oshmem.runtime.util.Members;
import org.oshmem.runtime.util.Resources;
import org.oshmem.runtime.waiting.Activity;
import org.oshmem.runtime.waiting.Backoff;
import org.oshmem.runtime.waiting.WaitRegistry;
import org.oshmem.spi.Bootstrap;
import org.oshmem.spi.Group;
import org.oshmem.spi.Job;
import org.oshmem.spi.Spml;
import org.oshmem.spi.Transport;
import org.oshmem.spi.Waiter;

/** A PE's transports, by memory space, and the contexts that are open in them. Components see it as their {@link Job}. */
public final class Transports implements Job {
    private final Registry registry;
    private final Bootstrap bootstrap;
    private final Health health;
    private final Backoff backoff;
    private final Map<MemorySpace, SpaceTransports> open = new ConcurrentHashMap<>();
    /** Copied on every change, so that waits can loop over it without a lock or an allocation. */
    private volatile ContextRoutes[] contexts = {};

    /** Makes a context's route between host regions and local memory that is not on the host. See {@link #setStaging}. */
    private volatile @Nullable UnaryOperator<Spml> staging;

    private int deviceOrdinal = -1;
    private boolean usesNetwork;

    public Transports(Registry registry, Bootstrap bootstrap, Health health, Backoff backoff) {
        this.registry = registry;
        this.bootstrap = bootstrap;
        this.health = health;
        this.backoff = backoff;
        health.onFailure(() -> open.values().forEach(SpaceTransports::abort));
    }

    /**
     * Connects the host's transports, and makes the job's first region. Collective.
     *
     * @param job the bootstrap's all-gather
     * @param bytes how much of that region the caller needs, from its start: a number of pages
     */
    public Meeting.Outcome meet(SetupGather job, Meeting.Party party, long bytes) {
        return new Meeting(this, job, party, bytes, bootstrap.spreadsFailures(), backoff.waiter(() -> "Shmem.init"))
                .hold();
    }

    /**
     * Chooses and connects the transports of a further memory space. Collective. Returns null, or the reason why that
     * failed on some PE.
     */
    public @Nullable String open(MemorySpace space, SetupGather gather) {
        boolean isConnected = false;
        try {
            Handshake handshake = beginHandshake(space, gather);
            while (!isConnected) {
                var _ = handshake.exchange(new byte[0]);
                String problem = handshake.firstProblem();
                if (problem != null) {
                    return problem;
                }
                handshake.connect();
                isConnected = handshake.settle(handshake.gatherReports(handshake.trouble()));
            }
            noteConnected(handshake);
            return null;
        } finally {
            if (!isConnected) {
                close(space);
            }
        }
    }

    Handshake beginHandshake(MemorySpace space, SetupGather gather) {
        SpaceTransports spaceTransports =
                new SpaceTransports(space, bootstrap, () -> List.of(contexts).forEach(ContextRoutes::updateDirect));
        open.put(space, spaceTransports);
        Handshake handshake = new Handshake(new TransportChoice(registry, this, space), spaceTransports, gather);
        // If the job failed while the transports were opened, they were not yet listed and were not aborted.
        health.checkNow("opening " + space + " memory");
        return handshake;
    }

    void noteConnected(Handshake handshake) {
        usesNetwork |= handshake.finish();
    }

    /**
     * Called after the job's last barrier, and waits until all PEs have left it. Over a network, a slower peer may
     * still need this PE's transport to answer it.
     */
    public void awaitPeersLastOperations(WaitRegistry waits) {
        if (!usesNetwork) {
            return;
        }
        List<Transport> all = new ArrayList<>(get(MemorySpace.HOST).transports());
        if (open.containsKey(MemorySpace.DEVICE)) {
            all.addAll(get(MemorySpace.DEVICE).transports());
        }
        all.forEach(Transport::expectDepartures);
        for (Transport transport : all) {
            if (transport.awaitDepartures()) {
                return;
            }
        }
        waits.gather(() -> bootstrap.allGather(new byte[0]));
    }

    @Override
    public JobFailedException fail(int culprit, String reason) {
        health.failQuietly(culprit, reason);
        return requireNonNull(health.failure()).toException(null);
    }

    @Override
    public void failBecauseOf(Throwable thrown) {
        health.failQuietlyBecauseOf(thrown);
    }

    @Override
    public boolean hasFailed() {
        return health.failure() != null;
    }

    @Override
    public void warn(String message) {
        Log.warn(message);
    }

    public SpaceTransports get(MemorySpace space) {
        return requireNonNull(open.get(space));
    }

    /** {@link Group#islandOf}, by world PE. */
    public int islandOf(int pe) {
        SpaceTransports device = open.get(MemorySpace.DEVICE);
        return device == null ? pe : device.islands().of(pe);
    }

    /** Whether those PEs all map each other's GPU memory. */
    public boolean isOneIsland(Members members) {
        SpaceTransports device = open.get(MemorySpace.DEVICE);
        return device != null && device.islands().holdsAll(members);
    }

    /**
     * No transport moves data between a host region and local memory of another space. Whoever opens that space
     * supplies a route for it, built on the context's ordinary operations.
     */
    public void setStaging(UnaryOperator<Spml> route) {
        staging = route;
    }

    Spml stagingOver(ContextRoutes routes) {
        return requireNonNull(staging).apply(new Router(routes, Members.world(nPes(), myPe())));
    }

    /**
     * Returns what a wait needs in order to keep the transports moving. Collectives and messages post on the default
     * context, so a flush waits for the posts of that one. It does not cover what a transfer still holds for kernels.
     */
    public Backoff.Traffic traffic(ContextRoutes defaultContext) {
        return new Backoff.Traffic() {
            @Override
            public boolean progress() {
                return !defaultContext.isDirect() && progressAll() != 0;
            }

            @Override
            public boolean isDirect() {
                return defaultContext.isDirect() && !open.containsKey(MemorySpace.DEVICE);
            }

            @Override
            public void flush() {
                quiet();
                defaultContext.awaitPosts();
            }
        };
    }

    Activity activity() {
        return backoff.activity;
    }

    public synchronized ContextRoutes openContext() {
        ContextRoutes routes = new ContextRoutes(this);
        ContextRoutes[] more = Arrays.copyOf(contexts, contexts.length + 1);
        more[contexts.length] = routes;
        contexts = more;
        routes.updateDirect();
        return routes;
    }

    public synchronized void closeContext(ContextRoutes routes) {
        ContextRoutes[] rest =
                Arrays.stream(contexts).filter(other -> other != routes).toArray(ContextRoutes[]::new);
        if (rest.length < contexts.length) {
            contexts = rest;
            routes.close(MemorySpace.DEVICE);
            routes.close(MemorySpace.HOST);
        }
    }

    /** Completes every context's operations. */
    public void quiet() {
        List.of(contexts).forEach(ContextRoutes::quiet);
    }

    /**
     * Advances every context, since a wait may be for the reply to a put on any of them. Returns the amount of work
     * done.
     */
    private int progressAll() {
        int work = 0;
        for (ContextRoutes routes : contexts) {
            work += routes.progress();
        }
        return work;
    }

    public void close(MemorySpace space) {
        SpaceTransports spaceTransports = open.remove(space);
        if (spaceTransports != null) {
            Resources steps = new Resources();
            steps.add(spaceTransports::close);
            for (ContextRoutes routes : contexts) {
                steps.add(() -> routes.close(space));
            }
            steps.close();
        }
    }

    public void close() {
        close(MemorySpace.DEVICE);
        close(MemorySpace.HOST);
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
    public boolean sharesHost(int pe) {
        return bootstrap.sharesHost(pe);
    }

    @Override
    public boolean isOneJvm() {
        return bootstrap instanceof ThreadJob.Member;
    }

    public void askForDevice(int ordinal) {
        deviceOrdinal = ordinal;
    }

    @Override
    public int deviceOrdinal() {
        return deviceOrdinal;
    }

    @Override
    public Waiter waiter() {
        return backoff.transportWaiter();
    }
}
