package org.oshmem.spml.cuda;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static org.oshmem.spml.cuda.driver.Driver.check;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.ref.Reference;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;
import org.oshmem.device.Dim3;
import org.oshmem.spi.Gpu;
import org.oshmem.spi.GpuKernels;
import org.oshmem.spml.cuda.driver.CudaContext;
import org.oshmem.spml.cuda.driver.Driver;
import org.oshmem.spml.cuda.driver.GpuShare;
import org.oshmem.spml.cuda.driver.LaunchConfig;
import org.oshmem.spml.cuda.stream.CudaStream;
import org.oshmem.spml.cuda.stream.Recording;

/** A user's kernel, with the buffer in which its arguments are passed to the driver. */
final class CudaFunction implements GpuKernels.Kernel {
    /**
     * What all kernels of one PE have in common.
     *
     * @param state the address of the PE's {@link DeviceState} for users' kernels
     * @param port null if those kernels map every PE's memory
     */
    record Environment(
            CudaContext context,
            GpuShare share,
            long state,
            int nPes,
            @Nullable TransferPort port) {}

    // The size of an oshmem::Shmem and the offsets of its fields. No argument from Java has that size, so a first
    // parameter of that size must be one.
    static final int PE_BYTES = 24;
    static final long PE_TEAM = 8;
    static final long PE_COUNT = 16;
    static final long PE_IS_WORLD = 22;

    private final CudaContext context;
    private final GpuShare share;
    private final long function;
    private final boolean takesPe;

    /** Null unless its operations may go through a transfer. */
    private final @Nullable TransferPort port;

    private final int[] parameterBytes;
    private final int maxThreads;
    private final LaunchConfig config = new LaunchConfig(false);

    /**
     * The driver's array of pointers to the arguments, then the {@code Shmem}, then one word for each other argument.
     */
    private final MemorySegment parameters;

    private final long peOffset;
    private int allowedSharedBytes;
    private long cachedBlockShape;
    private int cachedResidentBlocks;

    /** {@code all} has the size of each of the kernel's parameters. */
    CudaFunction(Environment environment, long function, int[] all, boolean usesHeader) {
        this.context = environment.context();
        this.share = environment.share();
        this.function = function;
        this.port = usesHeader ? environment.port() : null;
        this.takesPe = usesHeader && all.length > 0 && all[0] == PE_BYTES;
        this.parameterBytes = Arrays.copyOfRange(all, takesPe ? 1 : 0, all.length);
        this.maxThreads = attribute(Driver.CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK);
        this.allowedSharedBytes = attribute(Driver.CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES);
        this.peOffset = (long) all.length * Long.BYTES;
        this.parameters = Arena.ofAuto().allocate(argumentOffset(parameterBytes.length), Long.BYTES);
        for (int i = 0; i < all.length; i++) {
            parameters.setAtIndex(
                    JAVA_LONG,
                    i,
                    parameters.address() + (!takesPe ? argumentOffset(i) : i == 0 ? peOffset : argumentOffset(i - 1)));
        }
        parameters.set(JAVA_LONG, peOffset, environment.state());
        parameters.set(JAVA_INT, peOffset + PE_COUNT, environment.nPes());
        parameters.set(JAVA_BYTE, peOffset + PE_IS_WORLD, (byte) 1);
    }

    private long argumentOffset(int index) {
        return peOffset + PE_BYTES + (long) index * Long.BYTES;
    }

    int attribute(int which) {
        int[] value = new int[1];
        check(Driver.cuFuncGetAttribute(value, which, function), "cuFuncGetAttribute");
        return value[0];
    }

    @Override
    public boolean takesPe() {
        return takesPe;
    }

    @Override
    public int[] parameterBytes() {
        return parameterBytes;
    }

    @Override
    public int maxThreads() {
        return maxThreads;
    }

    private void allowSharedMemory(int sharedBytes) {
        context.makeCurrent();
        if (sharedBytes > allowedSharedBytes) {
            check(
                    Driver.cuFuncSetAttribute(
                            function, Driver.CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES, sharedBytes),
                    "for " + sharedBytes + " bytes of shared memory in a block, cuFuncSetAttribute");
            allowedSharedBytes = sharedBytes;
        }
    }

    @Override
    public synchronized int residentBlocks(int threads, int sharedBytes) {
        long shape = (long) sharedBytes << 32 | threads;
        if (shape != cachedBlockShape) {
            allowSharedMemory(sharedBytes);
            int[] blocks = new int[1];
            check(
                    Driver.cuOccupancyMaxActiveBlocksPerMultiprocessor(blocks, function, threads, sharedBytes),
                    "cuOccupancyMaxActiveBlocksPerMultiprocessor");
            cachedResidentBlocks = share.residentBlocks(blocks[0]);
            cachedBlockShape = shape;
        }
        return cachedResidentBlocks;
    }

    @Override
    public void launch(Gpu.Stream stream, Dim3 grid, Dim3 block, int sharedBytes, long world, long[] arguments) {
        launchWithoutQuiet((CudaStream) stream, grid, block, sharedBytes, world, arguments);
        if (port != null) {
            port.completeAfter(this, stream);
        }
    }

    private synchronized void launchWithoutQuiet(
            CudaStream stream, Dim3 grid, Dim3 block, int sharedBytes, long world, long[] arguments) {
        allowSharedMemory(sharedBytes);
        parameters.set(JAVA_LONG, peOffset + PE_TEAM, world);
        MemorySegment.copy(arguments, 0, parameters, JAVA_LONG, argumentOffset(0), arguments.length);
        long turn = stream.beginLaunch(true);
        try {
            int status = Driver.cuLaunchKernelEx(
                    config.fill(stream.handle(), grid, block, sharedBytes), function, parameters.address(), 0);
            if (status != Driver.CUDA_SUCCESS) {
                check(status, "with a grid of " + grid + " and blocks of " + block + ", cuLaunchKernelEx");
            }
        } finally {
            stream.endLaunch(turn);
            Reference.reachabilityFence(this);
        }
        Recording graph = stream.recording();
        if (graph != null) {
            long[] snapshot = arguments.clone();
            graph.add(later -> launchWithoutQuiet(later, grid, block, sharedBytes, world, snapshot));
        }
        stream.enqueued(1);
    }
}
