package org.oshmem.runtime;

import static java.util.Objects.requireNonNull;

import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.oshmem.ElementType;
import org.oshmem.ShmemException;
import org.oshmem.Span;
import org.oshmem.Symmetric;
import org.oshmem.Team;
import org.oshmem.device.Device;
import org.oshmem.device.DeviceModule;
import org.oshmem.device.DeviceStream;
import org.oshmem.runtime.mca.Registry;
import org.oshmem.spi.Gpu;
import org.oshmem.spi.GpuKernels;

/** A PE's GPU: its heap, its streams, and what hangs off it. */
final class RuntimeDevice implements Device {
    final Pe pe;
    final Gpu gpu;
    final DeviceTeams teams;
    final DeviceWatch watch;

    /** Where blocking calls go. */
    final RuntimeStream defaultStream;

    private final Health health;
    private final Heap heap;
    private final DeviceHeaders headers;
    private final @Nullable GpuKernels kernels;
    private final Set<RuntimeStream> streams = ConcurrentHashMap.newKeySet();
    private final Set<RuntimeGraph> graphs = ConcurrentHashMap.newKeySet();

    RuntimeDevice(Pe pe, Fabric fabric, Registry registry, @Nullable GpuKernels kernels, DeviceHeaders headers) {
        this.pe = pe;
        this.health = pe.health();
        this.gpu = fabric.gpu();
        this.kernels = kernels;
        this.headers = headers;
        this.heap = new Heap(pe, fabric, registry);
        this.teams = new DeviceTeams(pe, fabric, kernels, headers);
        this.watch = new DeviceWatch(pe, kernels);
        this.defaultStream = new RuntimeStream(this, gpu.defaultStream());
        pe.onRelease(() -> {
            watch.stop();
            graphs.forEach(RuntimeGraph::close);
            streams.forEach(RuntimeStream::release);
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
        return new WrappedSpan<>(type, new WrappedMemory(gpu, health, address, bytes), 0, count);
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
        RuntimeTeam world = pe.world();
        return world.collectively("the loading of kernels", () -> {
            pe.drain();
            byte[] image = onEveryPe(call, () -> imageOf.apply(code)); // its vote shows that no kernel is running
            GpuKernels.Module module = onEveryPe(call, () -> code.load(image, headers.markers()));
            return name -> RuntimeKernel.find(this, module, name);
        });
    }

    /** Throws on every PE if the step throws on any. That PE's own message is whole. */
    private <R> R onEveryPe(String call, Supplier<R> step) {
        R result;
        try {
            result = step.get();
        } catch (ShmemException e) {
            pe.world().control().firstProblem(e.getMessage());
            throw new ShmemException(Errors.at(call, health) + e.getMessage(), e);
        }
        String problem = pe.world().control().firstProblem(null);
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
        return own("handleOf", team).onDevice.port("handleOf").handle();
    }

    RuntimeTeam own(String call, Team team) {
        RuntimeTeam mine = (RuntimeTeam) requireNonNull(team, "team");
        if (mine.pe != pe) {
            throw new IllegalArgumentException(
                    Errors.at(call, health) + "the team belongs to another PE or job: " + mine.pe);
        }
        mine.checkOpen(call);
        return mine;
    }

    /** Inside a collective call on the world. */
    void awaitStreams() {
        TeamWaiter world = pe.world().waiter();
        Backoff.Watch draining = new Backoff.Watch() {
            @Override
            public String describe() {
                return world.describe() + ", for its streams";
            }

            @Override
            public void inspect(int member, Backoff.LongWait wait) {
                world.inspect(member, wait);
                streams.forEach(stream -> stream.inspect(member, wait));
            }

            @Override
            public RuntimeException interrupted(Health own) {
                return world.interrupted(own);
            }
        };
        for (RuntimeStream stream : streams) {
            stream.awaitIdle(world.describe(), (state, member) -> pe.backoff().idle(state, member, draining));
        }
    }

    boolean isBusy() {
        return streams.stream().anyMatch(stream -> stream.queue.isCapturing() || !stream.queue.isIdle());
    }
}
