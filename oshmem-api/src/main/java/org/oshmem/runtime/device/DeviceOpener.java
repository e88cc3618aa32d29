package org.oshmem.runtime.device;

import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.oshmem.MemorySpace;
import org.oshmem.OutOfSymmetricMemoryException;
import org.oshmem.Shmem;
import org.oshmem.device.Device;
import org.oshmem.device.DeviceUnavailableException;
import org.oshmem.mca.McaException;
import org.oshmem.runtime.bootstrap.SetupGather;
import org.oshmem.runtime.collective.TeamCore;
import org.oshmem.runtime.health.Errors;
import org.oshmem.runtime.health.Health;
import org.oshmem.runtime.mca.BaseParams;
import org.oshmem.runtime.mca.DeviceHeaders;
import org.oshmem.runtime.mca.Registry;
import org.oshmem.runtime.relay.Relay;
import org.oshmem.runtime.transport.SpaceTransports;
import org.oshmem.runtime.transport.SymmetricRegion;
import org.oshmem.runtime.transport.Transports;
import org.oshmem.runtime.util.ByteSizes;
import org.oshmem.runtime.util.LibraryThread;
import org.oshmem.spi.Gpu;
import org.oshmem.spi.GpuKernels;
import org.oshmem.spi.GpuPort;
import org.oshmem.spi.Region;
import org.oshmem.spi.Transport;

/** Opens a PE's GPU when the program first asks for it, and puts it in the {@link DeviceSlot}. */
public final class DeviceOpener {
    private static final int ANY_ORDINAL = -1;

    /** No kernel runs the alltoallv of a larger team, even if all its members map each other. */
    private static final int MAX_PES_WITHOUT_RELAY = 32;

    private final Registry registry;
    private final Transports transports;
    private final DeviceSlot slot;
    private final DeviceServices services;
    private final TeamCore world;
    private final Health health;

    public DeviceOpener(Registry registry, Transports transports, DeviceSlot slot, DeviceServices services) {
        this.registry = registry;
        this.transports = transports;
        this.slot = slot;
        this.services = services;
        this.world = services.world();
        this.health = world.health;
    }

    /** {@link Shmem#device()}. */
    public Device device() {
        health.check("device");
        return openIfNeeded(ANY_ORDINAL);
    }

    /** {@link Shmem#device(int)}. */
    public Device device(int ordinal) {
        health.check("device");
        if (ordinal < 0) {
            throw new IllegalArgumentException(
                    Errors.at("device", health) + "the ordinal is " + ordinal + "; it cannot be negative");
        }
        Device device = openIfNeeded(ordinal);
        if (device.ordinal() != ordinal) {
            throw new IllegalStateException(Errors.at("device", health) + "GPU " + ordinal
                    + " is asked for, but this PE uses GPU " + device.ordinal());
        }
        return device;
    }

    private Device openIfNeeded(int ordinal) {
        if (slot.ifOpen() == null) {
            world.collectively("device", () -> LibraryThread.adoptingThreads(() -> open(ordinal)));
        }
        return slot.get();
    }

    private void open(int ordinal) {
        transports.askForDevice(ordinal);
        String problem = transports.open(MemorySpace.DEVICE, world.control);
        if (problem != null) {
            throw new DeviceUnavailableException("device: no GPU can be used: " + problem);
        }
        Carriers carriers = null;
        try {
            SpaceTransports deviceTransports = transports.get(MemorySpace.DEVICE);
            // The first region shows which PEs map each other, which the algorithms ask.
            SymmetricRegion first = deviceTransports.createRegion(world.control, ByteSizes.PAGE);
            deviceTransports.findIslands(world.control, first);
            Gpu gpu = gpuOf(deviceTransports);
            // Before the transfer, which can do with fewer hardware queues if they run short.
            carriers = new Carriers(health, openRelay(gpu.kernels()), gpu.defaultStream());
            RuntimeDevice device = create(deviceTransports, gpu, first, carriers);
            for (TeamOnDevice team : slot.teams) {
                if (team.team == world) {
                    team.makeTable(device.teams);
                }
            }
            device.teams.openExisting(slot.teams);
            device.watch.start();
            transports.setStaging(routes -> new Staging(routes, health.myPe()));
            slot.fill(device);
        } catch (McaException | OutOfSymmetricMemoryException e) {
            slot.teams.forEach(TeamOnDevice::forget);
            if (carriers != null) {
                carriers.close();
            }
            transports.close(MemorySpace.DEVICE);
            throw new DeviceUnavailableException("device: the GPU's collectives cannot be set up: " + e.getMessage());
        }
    }

    private RuntimeDevice create(SpaceTransports deviceTransports, Gpu gpu, SymmetricRegion first, Carriers carriers) {
        GpuKernels kernels = gpu.kernels();
        GpuKernels.Bridge bridge = kernels == null ? null : kernels.bridge();
        DeviceHeaders headers = new DeviceHeaders(registry);
        KernelRoute route = new KernelRoute();
        deviceTransports.setRegionUser(route);
        String transfer = bridge == null
                ? null
                : new TransferChoice(world.control, transports, route, bridge, first).make(registry, headers);
        if (kernels != null) {
            kernels.addToHeap(first); // empty arrays lie in it, and kernels may pass them with a count of 0
        }
        if (bridge != null) {
            deviceTransports.serveUnreached(
                    new BridgedCopies(bridge, gpu.defaultStream(), transports.waiter(), health));
        }
        return new RuntimeDevice(
                services, registry, deviceTransports, gpu, route, headers.forJobWith(transfer), carriers);
    }

    /** Returns null if no team can need it. Collective. */
    private @Nullable Relay openRelay(@Nullable GpuKernels kernels) {
        if (world.isMapped(MemorySpace.DEVICE) && world.nPes() <= MAX_PES_WITHOUT_RELAY) {
            return null;
        }
        GpuPort port = kernels == null ? null : kernels.port();
        if (world.control.anyOf(port == null) || port == null) {
            return null;
        }
        long chunkBytes = registry.base().get(BaseParams.RELAY_CHUNK_SIZE);
        Region region = transports
                .get(MemorySpace.HOST)
                .createRegion(world.control, Relay.regionBytes(world.nPes(), chunkBytes));
        List<Relay> mine = new ArrayList<>();
        services.resources().add(() -> mine.forEach(Relay::close)); // if the job fails before the device is open
        String problem = world.control.firstProblem(SetupGather.problemOf(
                () -> mine.add(new Relay(health, transports, world.spml, region, chunkBytes, port))));
        if (problem != null) {
            mine.forEach(Relay::close);
            throw new McaException(problem);
        }
        return mine.getFirst();
    }

    private static Gpu gpuOf(SpaceTransports deviceTransports) {
        for (Transport transport : deviceTransports.transports()) {
            Gpu gpu = transport.gpu();
            if (gpu != null) {
                return gpu;
            }
        }
        throw new McaException("none of the spml components " + deviceTransports.names() + " provides a GPU");
    }
}
