package org.oshmem.runtime.device;

import static java.util.Objects.requireNonNull;

import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.oshmem.ElementType;
import org.oshmem.ShmemException;
import org.oshmem.Span;
import org.oshmem.Symmetric;
import org.oshmem.Team;
import org.oshmem.device.Device;
import org.oshmem.device.DeviceModule;
import org.oshmem.device.DeviceStream;
import org.oshmem.runtime.access.CompletionGuard;
import org.oshmem.runtime.collective.TeamCore;
import org.oshmem.runtime.health.Errors;
import org.oshmem.runtime.health.Health;
import org.oshmem.runtime.mca.DeviceHeaders;
import org.oshmem.runtime.mca.Registry;
import org.oshmem.runtime.memory.Heap;
import org.oshmem.runtime.memory.HeapMap;
import org.oshmem.runtime.memory.Operands;
import org.oshmem.runtime.transport.SpaceTransports;
import org.oshmem.runtime.waiting.Backoff;
import org.oshmem.runtime.waiting.WaitKind;
import org.oshmem.runtime.waiting.WaitSubject;
import org.oshmem.spi.Gpu;
import org.oshmem.spi.GpuKernels;
import org.oshmem.spi.Waiter;

/** A PE's GPU, with its symmetric heap, streams, graphs and kernels. */
final class RuntimeDevice implements Device {
    final Health health;
    final TeamCore world;
    final Backoff backoff;
    final CompletionGuard guard;
    final SpaceTransports transports;
    final Gpu gpu;
    final DeviceTeams teams;
    final DeviceWatch watch;
    final Carriers carriers;

    /** Null unless the job has a transfer. */
    final GpuKernels.@Nullable Bridge bridge;

    /** The stream on which blocking calls on device arrays run. */
    final RuntimeStream defaultStream;

    private final Runnable drain;
    private final DeviceAccess access;
    private final Heap heap;
    private final DeviceHeaders headers;
    private final @Nullable GpuKernels kernels;
    private final Set<RuntimeStream> streams = ConcurrentHashMap.newKeySet();
    private final Set<RuntimeGraph> graphs = ConcurrentHashMap.newKeySet();

    RuntimeDevice(
            DeviceServices services,
            Registry registry,
            SpaceTransports transports,
            Gpu gpu,
            KernelRoute route,
            DeviceHeaders headers,
            Carriers carriers) {
        this.world = services.world();
        this.health = world.health;
        this.backoff = services.backoff();
        this.guard = services.guard();
        this.drain = services.drain();
        this.transports = transports;
        this.gpu = gpu;
        this.kernels = gpu.kernels();
        this.headers = headers;
        this.access = new DeviceAccess(this, services.defaultContext(), route);
        this.heap = new Heap(
                registry, health, services.heapOwner(), transports, access, new HeapMap(), services.isMonitored());
        this.carriers = carriers;
        this.bridge = kernels == null ? null : kernels.bridge();
        this.teams = new DeviceTeams(world, transports, route, gpu, headers, new PipeChoice(registry, carriers));
        this.watch = new DeviceWatch(health, services.waits(), kernels, carriers);
        this.defaultStream = new RuntimeStream(this, gpu.defaultStream());
        services.resources().add(heap::close);
        services.resources().add(carriers::close);
        services.resources().add(() -> {
            watch.stop();
            // A graph is destroyed only once no stream has work, and a resource may wait for that.
            streams.forEach(RuntimeStream::release);
            graphs.forEach(RuntimeGraph::close);
        });
    }

    @Override
    public String name() {
        return gpu.name();
    }

    @Override
    public int ordinal() {
        return gpu.ordinal();
    }

    @Override
    public long context() {
        return gpu.context();
    }

    @Override
    public <T> Symmetric<T> malloc(ElementType<T> type, long count) {
        return heap.allocate(type, count);
    }

    @Override
    public DeviceStream createStream() {
        health.check("createStream");
        return adopt(gpu.createStream());
    }

    @Override
    public DeviceStream wrapStream(long handle) {
        health.check("wrapStream");
        return adopt(gpu.wrapStream(handle));
    }

    private RuntimeStream adopt(Gpu.Stream queue) {
        RuntimeStream stream = new RuntimeStream(this, queue);
        streams.add(stream);
        return stream;
    }

    void adopt(RuntimeGraph graph) {
        graphs.add(graph);
    }

    void forget(RuntimeStream stream) {
        streams.remove(stream);
    }

    void forget(RuntimeGraph graph) {
        graphs.remove(graph);
    }

    @Override
    public <T> Span<T> wrap(ElementType<T> type, long address, long count) {
        health.check("wrap");
        long bytes = Operands.total(
                "wrap", health, count, requireNonNull(type, "wrap: type").bytes());
        String problem = address % type.bytes() != 0
                ? "the address is not a multiple of " + type.bytes()
                : count == 0 ? null : gpu.whyNotMemory(address, bytes);
        if (problem != null) {
            throw new IllegalArgumentException(Errors.at("wrap", health) + count + " " + type + "s at 0x"
                    + Long.toHexString(address) + ": " + problem);
        }
        return new WrappedSpan<>(type, new WrappedMemory(gpu, address, bytes), access, health, 0, count);
    }

    @Override
    public DeviceModule compile(String name, String source) {
        requireNonNull(name, "compile: name");
        requireNonNull(source, "compile: source");
        return load("compile", code -> code.compile(name, source, headers.files()));
    }

    @Override
    public DeviceModule load(byte[] image) {
        requireNonNull(image, "load: image");
        return load("load", _ -> image);
    }

    private DeviceModule load(String call, Function<GpuKernels, byte[]> imageOf) {
        health.check(call);
        GpuKernels code = kernels(call);

        return world.collectively("the loading of kernels", () -> {
            drain.run();
            // Every PE drains its streams before this vote, so after it no kernel is running, and loading cannot block.
            byte[] image = onEveryPe(call, () -> imageOf.apply(code));
            GpuKernels.Module module = onEveryPe(call, () -> code.load(image, headers.markers()));
            return name -> RuntimeKernel.find(this, module, name);
        });
    }

    /**
     * Runs a step on this PE, and throws on every PE if it threw on any. The PE on which it threw has the full message;
     * the others may get a shortened one.
     */
    private <R> R onEveryPe(String call, Supplier<R> step) {
        R result;
        try {
            result = step.get();
        } catch (ShmemException e) {
            world.control.firstProblem(e.getMessage());
            throw new ShmemException(Errors.at(call, health) + e.getMessage(), e);
        }
        String problem = world.control.firstProblem(null);
        if (problem != null) {
            throw new ShmemException(Errors.at(call, health) + "it failed on " + problem);
        }
        return result;
    }

    GpuKernels kernels(String call) {
        if (kernels == null) {
            throw new ShmemException(Errors.at(call, health) + "kernels and messages need a GPU that runs them");
        }
        return kernels;
    }

    @Override
    public long handleOf(Team team) {
        return own("handleOf", team).port("handleOf").handle();
    }

    /** Checks that a user's team is this PE's, and open. */
    TeamOnDevice own(String call, Team team) {
        TeamOnDevice mine = ((DeviceTeam) requireNonNull(team, "team")).onDevice();
        if (mine.team.health != health) {
            throw new IllegalArgumentException(
                    Errors.at(call, health) + "the team belongs to another PE or job: " + mine.team.health);
        }
        mine.team.checkOpen(call);
        return mine;
    }

    /** Waits until all of this PE's streams are idle. It must be called inside a collective call on the world. */
    void awaitStreams() {
        Waiter draining = backoff.waiter(new WaitSubject() {
            @Override
            public String describe() {
                return world.call + ", for its streams";
            }

            @Override
            public WaitKind kind() {
                return WaitKind.OWN_STREAM;
            }

            @Override
            public List<Long> teamIds() {
                return Stream.concat(Stream.of(world.id), streams.stream().flatMap(stream -> stream.teamIds().stream()))
                        .distinct()
                        .toList();
            }

            @Override
            public RuntimeException interrupted(Health own) {
                return world.waiter.interrupted(own);
            }
        });
        for (RuntimeStream stream : streams) {
            stream.awaitIdle(world.call.toString(), draining);
        }
    }

    boolean isBusy() {
        return streams.stream().anyMatch(stream -> stream.queue.isCapturing() || !stream.queue.isIdle());
    }
}
