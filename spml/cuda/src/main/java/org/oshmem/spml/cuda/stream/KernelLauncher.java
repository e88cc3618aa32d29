package org.oshmem.spml.cuda.stream;

import static java.lang.foreign.ValueLayout.JAVA_LONG;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.ref.Reference;
import org.oshmem.spi.Gpu;
import org.oshmem.spml.cuda.driver.CudaContext;
import org.oshmem.spml.cuda.driver.Driver;
import org.oshmem.spml.cuda.driver.LaunchConfig;

/**
 * Launches the library's own kernels. Each has one parameter, a struct of 64-bit fields, and starts with
 * {@code follow_stream()}. For one thread at a time.
 */
public final class KernelLauncher {
    private final CudaContext context;
    private final LaunchConfig config;

    /** The driver's array of pointers to the arguments, which has one entry; then the struct that it points to. */
    private final MemorySegment parameters;

    public KernelLauncher(CudaContext context, int fields) {
        this.context = context;
        this.config = new LaunchConfig(context.overlapsLaunches());
        this.parameters = Arena.ofAuto().allocate(JAVA_LONG, 1 + fields);
        parameters.setAtIndex(JAVA_LONG, 0, parameters.address() + Long.BYTES);
    }

    /** Sets a field for this and later launches. */
    public void set(int field, long value) {
        parameters.setAtIndex(JAVA_LONG, 1 + field, value);
    }

    private KernelLauncher copy() {
        long fieldBytes = parameters.byteSize() - Long.BYTES;
        KernelLauncher copy = new KernelLauncher(context, (int) (fieldBytes / Long.BYTES));
        MemorySegment.copy(parameters, Long.BYTES, copy.parameters, Long.BYTES, fieldBytes);
        return copy;
    }

    public void launch(long function, Gpu.Stream target, int blocks, int threads) {
        CudaStream stream = (CudaStream) target;
        context.makeCurrent();
        long turn = stream.beginLaunch(true);
        try {
            Driver.check(
                    Driver.cuLaunchKernelEx(
                            config.fill(stream.handle(), blocks, threads), function, parameters.address(), 0),
                    "cuLaunchKernelEx");
        } finally {
            stream.endLaunch(turn);
            Reference.reachabilityFence(this);
        }
        Recording graph = stream.recording();
        if (graph != null) {
            KernelLauncher snapshot = copy();
            graph.add(later -> snapshot.launch(function, later, blocks, threads));
        }
        stream.enqueued(1);
    }
}
