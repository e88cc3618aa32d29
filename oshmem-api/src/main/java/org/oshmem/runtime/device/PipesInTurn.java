package org.oshmem.runtime.device;

import org.oshmem.ElementType;
import org.oshmem.spi.Gpu;
import org.oshmem.spi.GpuKernels;
import org.oshmem.spi.GpuTeam;
import org.oshmem.spi.Memory;
import org.oshmem.spi.Region;

/**
 * The side pipes of a job that has no relay. They are kernels on the stream itself, so they end before the other library's
 * work begins. A header is an empty message, which tells only the type.
 */
record PipesInTurn(GpuKernels.Pipes pipes) implements GpuTeam.SidePipes {
    @Override
    public void add(boolean sends, int member, Memory memory, long offset, ElementType<?> type, long count) {
        pipes.add(sends, member, memory, offset, type, count);
    }

    @Override
    public void add(
            boolean sends,
            int member,
            Region dest,
            long destOffset,
            Region source,
            long sourceOffset,
            long bytes,
            long signature) {
        pipes.add(sends, member, dest, destOffset, source, sourceOffset, bytes, signature);
    }

    @Override
    public void addHeader(boolean sends, int member, Memory memory, ElementType<?> type, long count) {
        pipes.add(sends, member, memory, 0, type, 0);
    }

    @Override
    public void start(Gpu.Stream stream) {
        pipes.launch(stream);
    }

    @Override
    public void await(Gpu.Stream stream) {}
}
