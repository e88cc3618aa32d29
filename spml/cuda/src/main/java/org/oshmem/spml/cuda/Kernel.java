package org.oshmem.spml.cuda;

import static java.lang.foreign.ValueLayout.JAVA_LONG;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.ref.Reference;
import org.oshmem.spi.Gpu;

/** A loaded kernel whose one parameter is a struct of 64-bit fields, and that starts with {@code follow_stream()}. For one thread at a time. */
public final class Kernel {
    private final CudaContext context;
    private final long function;
    private final LaunchConfig config;

    /** The driver's list of one parameter: a pointer to the struct, then the struct. */
    private final MemorySegment parameters;

    Kernel(CudaContext context, long function, int fields) {
        this.context = context;
        this.function = function;
        this.config = new LaunchConfig(context.architecture >= 90);
        this.parameters = Arena.ofAuto().allocate(JAVA_LONG, 1 + fields);
        parameters.setAtIndex(JAVA_LONG, 0, parameters.address() + Long.BYTES);
    }

    /** Sets a field for this and later launches. */
    public void set(int field, long value) {
        parameters.setAtIndex(JAVA_LONG, 1 + field, value);
    }

    /** How many blocks of that size the whole GPU holds at once. */
    public int residentBlocks(int threads) {
        context.makeCurrent();
        int[] blocks = new int[1];
        Driver.check(
                Driver.cuOccupancyMaxActiveBlocksPerMultiprocessor(blocks, function, threads, 0),
                "cuOccupancyMaxActiveBlocksPerMultiprocessor");
        return blocks[0] * context.multiprocessors;
    }

    public void launch(Gpu.Stream stream, int blocks, int threads) {
        context.makeCurrent();
        try {
            Driver.check(
                    Driver.cuLaunchKernelEx(
                            config.fill(stream.handle(), blocks, threads), function, parameters.address(), 0),
                    "cuLaunchKernelEx");
        } finally {
            Reference.reachabilityFence(this);
        }

        ((CudaStream) stream).enqueued();
    }
}
