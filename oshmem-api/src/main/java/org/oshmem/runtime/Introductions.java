package org.oshmem.runtime;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.oshmem.MemorySpace;
import org.oshmem.runtime.bootstrap.CpuLimits;
import org.oshmem.runtime.bootstrap.Hosts;
import org.oshmem.runtime.bootstrap.SettingsCheck;
import org.oshmem.runtime.bootstrap.SetupGather;
import org.oshmem.runtime.bootstrap.Topology;
import org.oshmem.runtime.health.Health;
import org.oshmem.runtime.mca.BaseParams;
import org.oshmem.runtime.mca.Registry;
import org.oshmem.runtime.stall.FailureRelay;
import org.oshmem.runtime.transport.Meeting;
import org.oshmem.runtime.transport.SymmetricRegion;
import org.oshmem.runtime.transport.Transports;
import org.oshmem.runtime.util.CpuLists;
import org.oshmem.runtime.waiting.Backoff;
import org.oshmem.spi.Bootstrap;
import org.oshmem.spi.Spml;

/**
 * What PEs tell each other of themselves when they meet, and what follows from it: their settings are compared, their
 * cores are counted, and their processes are watched if the bootstrap does not do that.
 */
final class Introductions implements Meeting.Party {
    private final Registry registry;
    private final Bootstrap bootstrap;
    private final SetupGather job;
    private final Health health;
    private final Backoff backoff;
    private final Transports transports;
    private final long takenBytes;
    private final boolean needsRelay;
    private final long[] processIds;
    private final List<String> places = new ArrayList<>();
    private @Nullable FailureRelay relay;

    /** Other parts take the first {@code takenBytes} of the first region. */
    Introductions(
            Registry registry,
            Bootstrap bootstrap,
            SetupGather job,
            Health health,
            Backoff backoff,
            Transports transports,
            long takenBytes) {
        this.registry = registry;
        this.bootstrap = bootstrap;
        this.job = job;
        this.health = health;
        this.backoff = backoff;
        this.transports = transports;
        this.takenBytes = takenBytes;
        this.needsRelay = !bootstrap.spreadsFailures() && bootstrap.size() > 1;
        this.processIds = new long[bootstrap.size()];
    }

    long regionBytes() {
        return takenBytes + (needsRelay ? FailureRelay.BYTES : 0);
    }

    @Override
    public String greeting() {
        return String.join(
                "\n",
                SettingsCheck.hash(registry),
                CpuLimits.ofThisThread().encode(),
                Long.toString(needsRelay ? ProcessHandle.current().pid() : 0),
                Topology.describe(
                        Path.of("/sys/devices/system"),
                        CpuLists.ofThisThread(),
                        registry.base().get(BaseParams.RACK)));
    }

    /** Once the PEs have met. */
    Topology topology() {
        return new Topology(places, transports.get(MemorySpace.HOST)::hostOf, registry.base());
    }

    @Override
    public boolean hear(List<String> greetings) {
        List<String> hashes = new ArrayList<>();
        List<String> cpuLimits = new ArrayList<>();
        places.clear();
        String[] lines = {};
        for (int pe = 0; pe < greetings.size(); pe++) {
            if (pe == 0 || !greetings.get(pe).equals(greetings.get(pe - 1))) { // threads mostly say the same
                lines = greetings.get(pe).split("\n", -1);
            }
            hashes.add(lines[0]);
            cpuLimits.add(lines[1]);
            processIds[pe] = Long.parseLong(lines[2]);
            places.add(lines[3]);
        }
        SettingsCheck.require(job, registry, hashes);
        boolean isCrowded = Hosts.isCrowded(registry.base(), bootstrap, cpuLimits);
        backoff.setCrowded(isCrowded);
        backoff.setPesPerCore(isCrowded ? Hosts.estimatePesPerCore(registry.base(), bootstrap) : 1);
        return isCrowded;
    }

    @Override
    public void attached(SymmetricRegion region, Spml world) {
        if (needsRelay) {
            relay = new FailureRelay(
                    health, region, takenBytes, world, processIds, transports.get(MemorySpace.HOST)::watchProcess);
        }
    }

    /** It must also be called before the transports close. */
    @Override
    public void detached() {
        FailureRelay running = relay;
        relay = null;
        if (running != null) {
            running.close();
        }
    }
}
