package org.oshmem.runtime.device;

import static java.util.Objects.requireNonNull;

import java.util.List;
import org.jspecify.annotations.Nullable;
import org.oshmem.Shmem;
import org.oshmem.Span;
import org.oshmem.Team;
import org.oshmem.device.DeviceKernel;
import org.oshmem.device.DeviceStream;
import org.oshmem.device.Dim3;
import org.oshmem.runtime.access.RuntimeContext;
import org.oshmem.runtime.health.Errors;
import org.oshmem.runtime.mca.Spelling;
import org.oshmem.spi.GpuKernels;

/**
 * A user's kernel. It checks the arguments of a launch, and converts each to the bits of its parameter.
 *
 * @param waitingBlocks the most blocks that may wait for a peer at one time
 */
record RuntimeKernel(RuntimeDevice device, String name, GpuKernels.Kernel code, int sharedBytes, int waitingBlocks)
        implements DeviceKernel {
    private static final int ALL_BLOCKS = Integer.MAX_VALUE;

    static RuntimeKernel find(RuntimeDevice device, GpuKernels.Module module, String name) {
        GpuKernels.Kernel code = module.kernels().get(requireNonNull(name, "kernel: name"));
        if (code == null) {
            List<String> known = module.kernels().keySet().stream().sorted().toList();
            boolean mangled = known.stream().anyMatch(other -> other.startsWith("_Z") && other.contains(name));
            throw new IllegalArgumentException(Errors.at("kernel", device.health) + "the module has no \"" + name
                    + "\", only " + known + (mangled ? "; declare it extern \"C\"" : Spelling.suggestion(name, known)));
        }
        return new RuntimeKernel(device, name, code, 0, ALL_BLOCKS);
    }

    private IllegalArgumentException refuse(String problem) {
        return new IllegalArgumentException(Errors.at("kernel " + name, device.health) + problem);
    }

    @Override
    public DeviceKernel withSharedMemory(int bytes) {
        if (bytes < 0) {
            throw refuse(bytes + " bytes of shared memory; it cannot be negative");
        }
        return new RuntimeKernel(device, name, code, bytes, waitingBlocks);
    }

    @Override
    public DeviceKernel withoutWaits() {
        return withWaitingBlocks(0);
    }

    @Override
    public DeviceKernel withWaitingBlocks(int blocks) {
        if (blocks < 0) {
            throw refuse(blocks + " waiting blocks; it cannot be negative");
        }
        return new RuntimeKernel(device, name, code, sharedBytes, blocks);
    }

    @Override
    public int maxBlocks(int threads) {
        device.health.check("maxBlocks");
        checkThreads(threads);
        return code.residentBlocks(threads, sharedBytes);
    }

    private void checkThreads(double threads) {
        if (threads < 1 || threads > code.maxThreads()) {
            throw refuse("a block of " + (long) threads + " threads; it must have from 1 to " + code.maxThreads()
                    + (threads > code.maxThreads() && threads <= 1024
                            ? ", unless the kernel is declared with larger __launch_bounds__"
                            : ""));
        }
    }

    private static double volume(Dim3 size) {
        return (double) size.x() * size.y() * size.z();
    }

    @Override
    public void launch(DeviceStream target, Dim3 grid, Dim3 block, Object... arguments) {
        RuntimeStream stream = RuntimeStream.of(target, "launch", device.health);
        checkThreads(volume(block));
        int[] sizes = code.parameterBytes();
        // If the kernel's first parameter is the PE, the caller may pass the Shmem for it or leave it out.
        int skipped = code.takesPe() && arguments.length > 0 && isOwnPe(arguments[0]) ? 1 : 0;
        if (arguments.length - skipped != sizes.length) {
            throw refuse("it takes " + sizes.length + " arguments" + (code.takesPe() ? " after the PE" : "")
                    + ", but is given " + (arguments.length - skipped));
        }
        boolean communicates = code.takesPe();
        long[] bits = new long[sizes.length];
        for (int i = 0; i < sizes.length; i++) {
            bits[i] = bitsOf(arguments[skipped + i], skipped + i + 1, sizes[i], stream);
            communicates |= arguments[skipped + i] instanceof Team;
        }
        if (communicates && waitingBlocks > 0) {
            int resident = code.residentBlocks((int) volume(block), sharedBytes);
            if (volume(grid) > resident && waitingBlocks >= resident) {
                throw refuse("a grid of " + (long) volume(grid) + " blocks, but only " + resident + " of "
                        + (long) volume(block)
                        + " threads fit for each PE on this GPU. One that waits would keep the rest out for ever;"
                        + " if fewer wait, say so with withWaitingBlocks(), or withoutWaits()");
            }
        }
        stream.awaitRoom(stream);
        code.launch(stream.queue, grid, block, sharedBytes, device.teams.worldHandle(), bits);
    }

    private boolean isOwnPe(@Nullable Object argument) {
        return argument instanceof Shmem
                && argument instanceof RuntimeContext context
                && context.belongsTo(device.health);
    }

    private long bitsOf(@Nullable Object argument, int position, int size, RuntimeStream stream) {
        int given = switch (argument) {
            case Boolean _, Byte _ -> Byte.BYTES;
            case Character _, Short _ -> Short.BYTES;
            case Integer _, Float _ -> Integer.BYTES;
            case Long _, Double _, Span<?> _, Team _ -> Long.BYTES;
            case null, default ->
                throw refuse("argument " + position + " is " + describe(argument)
                        + "; pass device spans, teams and primitives, and declare oshmem::Shmem first");
        };
        if (given != size) {
            throw refuse("argument " + position + " is " + describe(argument) + ", of " + given
                    + " bytes, but the parameter has " + size);
        }
        return switch (requireNonNull(argument)) {
            case Boolean value -> value ? 1 : 0;
            case Character value -> value;
            case Float value -> Float.floatToRawIntBits(value);
            case Double value -> Double.doubleToRawLongBits(value);
            case Number value -> value.longValue();
            case Team team -> {
                stream.use(device.own("launch", team).team);
                yield device.handleOf(team);
            }
            default ->
                stream.use("launch", "argument " + position, (Span<?>) argument).deviceAddress();
        };
    }

    private static String describe(@Nullable Object argument) {
        return switch (argument) {
            case null -> "null";
            case Span<?> _ -> "a span";
            case Team _ -> "a team";
            case Shmem _ -> "a PE";
            default -> "of type " + argument.getClass().getSimpleName();
        };
    }
}
