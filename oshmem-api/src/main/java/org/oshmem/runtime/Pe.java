package org.oshmem.runtime;

import org.oshmem.JobFailedException;
import org.oshmem.MemorySpace;
import org.oshmem.Team;
import org.oshmem.runtime.access.CompletionGuard;
import org.oshmem.runtime.access.ContextCore;
import org.oshmem.runtime.access.ElementWaits;
import org.oshmem.runtime.access.Locks;
import org.oshmem.runtime.bootstrap.Hosts;
import org.oshmem.runtime.bootstrap.SetupGather;
import org.oshmem.runtime.bootstrap.ThreadJob;
import org.oshmem.runtime.collective.AlgorithmTables;
import org.oshmem.runtime.collective.ProgressEngine;
import org.oshmem.runtime.collective.TeamCore;
import org.oshmem.runtime.collective.TeamServices;
import org.oshmem.runtime.device.DeviceOpener;
import org.oshmem.runtime.device.DeviceServices;
import org.oshmem.runtime.device.DeviceSlot;
import org.oshmem.runtime.health.Health;
import org.oshmem.runtime.mca.Registry;
import org.oshmem.runtime.mca.StartupReport;
import org.oshmem.runtime.memory.Heap;
import org.oshmem.runtime.memory.HeapMap;
import org.oshmem.runtime.memory.HostAccess;
import org.oshmem.runtime.monitor.Monitors;
import org.oshmem.runtime.stall.CallHistories;
import org.oshmem.runtime.stall.ProgramThreads;
import org.oshmem.runtime.stall.StallLimits;
import org.oshmem.runtime.stall.StallWatchdog;
import org.oshmem.runtime.team.ActiveSets;
import org.oshmem.runtime.team.RuntimeTeam;
import org.oshmem.runtime.team.TeamFactory;
import org.oshmem.runtime.team.WorldCalls;
import org.oshmem.runtime.transport.ContextRoutes;
import org.oshmem.runtime.transport.Meeting;
import org.oshmem.runtime.transport.SpaceTransports;
import org.oshmem.runtime.transport.SymmetricRegion;
import org.oshmem.runtime.transport.Transports;
import org.oshmem.runtime.util.Log;
import org.oshmem.runtime.util.Resources;
import org.oshmem.runtime.waiting.Backoff;
import org.oshmem.runtime.waiting.Lookout;
import org.oshmem.runtime.waiting.WaitRegistry;
import org.oshmem.spi.Bootstrap;

/**
 * Assembles one PE. It makes each part once, from the bottom layer up, and gives it what it uses; no part holds this
 * class. Much of that is collective, so all PEs must take the same steps in the same order.
 */
final class Pe {
    private final Registry registry;
    private final Bootstrap bootstrap;
    private final Health health;

    /** Released last first, when the PE closes or fails to start. */
    private final Resources resources = new Resources();

    private final WaitRegistry waits = new WaitRegistry();
    private final CallHistories histories = new CallHistories();

    private Pe(Registry registry, Bootstrap bootstrap) {
        this.registry = registry;
        this.bootstrap = bootstrap;
        this.health = new Health(bootstrap);
    }

    /** Takes over the bootstrap. If the PE cannot start, the job fails. */
    static RuntimeShmem start(Registry registry, Bootstrap bootstrap) {
        Pe pe = new Pe(registry, bootstrap);
        pe.resources.add(bootstrap::close);
        try {
            return pe.assemble();
        } catch (RuntimeException | Error e) {
            try {
                if (e instanceof JobFailedException failed) {
                    pe.health.failQuietly(failed.pe(), String.valueOf(failed.getMessage()));
                } else {
                    pe.health.failQuietlyBecauseOf(e);
                }
            } finally {
                pe.health.markClosed();
                pe.resources.close();
            }
            throw e;
        }
    }

    private RuntimeShmem assemble() {
        health.listen();
        StallWatchdog watchdog = startWatchdog();
        SetupGather job = SetupGather.through(bootstrap, waits);
        Backoff backoff = new Backoff(health, waits, true);
        Transports transports = new Transports(registry, bootstrap, health, backoff);
        resources.add(transports::close);
        resources.add(watchdog::detach);
        Monitors monitors = Monitors.open(registry, transports, health, resources);
        FirstRegionLayout layout = FirstRegionLayout.of(bootstrap.size(), bootstrap instanceof ThreadJob.Member);
        Introductions introductions =
                new Introductions(registry, bootstrap, job, health, backoff, transports, layout.bytes());
        resources.add(introductions::detached);
        Meeting.Outcome met = transports.meet(job, introductions, introductions.regionBytes());
        bootstrap.connected(); // from here on the PEs wait for each other on memory
        SpaceTransports host = transports.get(MemorySpace.HOST);
        ContextRoutes routes = met.routes();
        backoff.drive(transports.traffic(routes));
        postLookout(host, met.region(), layout.lookout(), backoff);

        CompletionGuard guard = new CompletionGuard(health);
        ContextCore context = new ContextCore(health, guard, routes, job.members(), monitors);
        HeapMap heapMap = new HeapMap();
        DeviceSlot device = new DeviceSlot();
        TeamFactory teams = new TeamFactory(
                new TeamServices(
                        health,
                        backoff,
                        waits,
                        histories,
                        guard,
                        transports,
                        routes,
                        new ProgressEngine(backoff),
                        introductions.topology(),
                        met.isAnyHostCrowded()),
                new AlgorithmTables(registry, registry.rules(), transports, monitors),
                context,
                heapMap,
                device);
        RuntimeTeam worldTeam = teams.createWorld(job.members(), met.region(), watchdog);
        TeamCore world = worldTeam.core;
        Team shared = world.collectively("Shmem.init", worldTeam::createShared);
        ActiveSets activeSets = new ActiveSets(teams, job.members(), met.region(), layout.activeSets());
        if (bootstrap.rank() == 0) {
            StartupReport.log(registry, world);
        }

        WorldCalls worldCalls = new WorldCalls(world, teams);
        Heap heap = new Heap(registry, health, worldCalls, host, HostAccess.INSTANCE, heapMap, monitors != null);
        resources.add(heap::close);
        DeviceServices deviceServices = new DeviceServices(
                world, backoff, waits, guard, context, worldCalls, worldCalls::drain, resources, monitors != null);
        Shutdown shutdown = new Shutdown(world, worldCalls, watchdog, monitors, device, transports, waits);
        return new RuntimeShmem(
                context,
                worldTeam,
                shared,
                activeSets,
                heap,
                new ElementWaits(health, backoff, monitors),
                new Locks(context, guard, backoff, monitors),
                new DeviceOpener(registry, transports, device, deviceServices),
                new Lifecycle(registry, bootstrap, health, resources, shutdown));
    }

    private void postLookout(SpaceTransports host, SymmetricRegion first, long offset, Backoff backoff) {
        if (first.isMappedByAll && bootstrap.size() >= Lookout.MIN_PES) {
            var fellows = bootstrap instanceof ThreadJob.Member member ? member.doorbells() : null;
            Lookout lookout = new Lookout(health, host.jobWide, first, offset, backoff.activity, fellows);
            resources.add(lookout::close);
            waits.use(lookout);
        }
    }

    private StallWatchdog startWatchdog() {
        StallWatchdog watchdog = new StallWatchdog(
                bootstrap,
                health,
                waits,
                histories,
                new ProgramThreads(thread -> bootstrap instanceof ThreadJob.Member member && member.isFellow(thread)),
                StallLimits.of(registry.base(), Hosts.estimatePesPerCore(registry.base(), bootstrap)),
                System::nanoTime,
                Log::warn);
        watchdog.start();
        resources.add(watchdog::stop);
        return watchdog;
    }
}
