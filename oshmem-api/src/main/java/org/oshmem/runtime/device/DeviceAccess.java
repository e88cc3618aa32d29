package org.oshmem.runtime.device;

import org.jspecify.annotations.Nullable;
import org.oshmem.runtime.access.ContextCore;
import org.oshmem.runtime.bootstrap.SetupGather;
import org.oshmem.runtime.memory.AbstractSpan;
import org.oshmem.runtime.memory.SpaceAccess;
import org.oshmem.runtime.memory.SymmetricArray;
import org.oshmem.runtime.transport.SymmetricRegion;
import org.oshmem.spi.GpuKernels;
import org.oshmem.spi.Region;

/** GPU memory, for the heap and the spans. */
final class DeviceAccess implements SpaceAccess {
    private final RuntimeDevice device;
    private final ContextCore context;
    private final KernelRoute route;

    DeviceAccess(RuntimeDevice device, ContextCore defaultContext, KernelRoute route) {
        this.device = device;
        this.context = defaultContext;
        this.route = route;
    }

    @Override
    public long read(SymmetricArray<?> array, long index) {
        return context.getBits(array, index, context.health.myPe());
    }

    @Override
    public void fill(Region region, long offset, int width, long bits, long count) {
        if (count > 0) {
            RuntimeStream stream = device.defaultStream;
            stream.queue.fill(region.address() + offset, width, bits, count);
            stream.awaitIdle("fill", stream);
        }
    }

    @Override
    public <T> void copy(AbstractSpan<T> dest, AbstractSpan<T> source) {
        int me = context.health.myPe();
        long bytes = source.length << source.shift;
        if (!dest.isOnHost && dest instanceof SymmetricArray<T> to) {
            context.put(to, 0, source, 0, source.length, context.target("put", me));
            context.quiet();
        } else if (source instanceof SymmetricArray<T> from) {
            context.get(dest, 0, from, 0, source.length, context.target("get", me));
        } else if (bytes != 0) {
            device.gpu.copyStrided(dest.memory, dest.offset, bytes, source.memory, source.offset, bytes, bytes, 1);
        }
    }

    @Override
    public boolean isBusy() {
        return device.isBusy();
    }

    @Override
    public @Nullable String publish(SymmetricRegion region) {
        SetupGather world = device.world.control;
        GpuKernels kernels = device.gpu.kernels();
        String problem =
                world.firstProblem(kernels == null ? null : SetupGather.problemOf(() -> kernels.addToHeap(region)));
        return problem != null ? problem : route.register(world, world.members().all(), region);
    }
}
