package org.oshmem.spi;

import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.oshmem.ElementType;
import org.oshmem.ShmemException;
import org.oshmem.device.Dim3;

/**
 * What a {@link Gpu} gives kernels that communicate. Memory for a team comes from the runtime, in a region that all
 * members hold. Failures throw {@link ShmemException}.
 */
public interface GpuKernels {
    /** A user's loaded code. */
    interface Module {
        /** The kernels, by name. */
        Map<String, Kernel> kernels();
    }

    /** A user's kernel. Safe for many threads. */
    interface Kernel {
        /** Whether its first parameter is the PE. */
        boolean takesPe();

        /** The sizes of the other parameters. */
        int[] parameterBytes();

        /** The most threads in a block. */
        int maxThreads();

        /** How many such blocks each PE on this GPU can have running at once. */
        int residentBlocks(int threads, int sharedBytes);

        /** Enqueues it. {@code world} is the world team's handle, and each argument is in the low bytes of a long. */
        void launch(Gpu.Stream stream, Dim3 grid, Dim3 block, int sharedBytes, long world, long[] arguments);
    }

    /** A team's messages. For one thread at a time, and launches must follow each other. */
    interface Pipes {
        /** Adds a message to the next launch. */
        void add(boolean sends, int member, Memory memory, long offset, ElementType<?> type, long count);

        /** Enqueues the messages that were added, and forgets them even if it throws. */
        void launch(Gpu.Stream stream);
    }

    /** A wait on the GPU that has lasted long. */
    interface Stuck {
        /** The world PE that it waits for, or {@link Waiter#ANY_PE}. */
        int pe();

        /** Whether it is past the time in which this PE's own work is expected to end it. */
        boolean isOverdue();
    }

    /** Makes machine code for this GPU. */
    byte[] compile(String name, String source, Map<String, String> headers);

    /** Loads code until the transport closes. No PE's kernel is running. Code that uses the header needs the markers. */
    Module load(byte[] image, List<String> markers);

    /** What lets kernels use a {@link Transfer}. */
    interface Bridge extends GpuPort {
        /** Loads the self-test, with those headers. No PE's kernel is running. */
        void load(Map<String, String> headers);

        /**
         * Tries every operation on a region of 4 KiB or more, on this PE and the next, in bounded time.
         *
         * @param state what {@link Transfer#connect} returned
         * @return what went wrong, or null
         */
        @Nullable
        String test(long state, Region region);

        /** From now on users' kernels take that transfer. */
        void use(long state);
    }

    /** Null if users' kernels map every PE's memory. */
    default @Nullable Bridge bridge() {
        return null;
    }

    /** Lets kernels address a region until it is detached. Every PE adds the same regions in the same order. */
    void addToHeap(Region region);

    /** The memory for {@link #openTeam}, a multiple of 256. */
    long teamBytes(int nPes);

    /** Describes a team to kernels, at the start of the region, and returns its handle. Its scratch memory follows. */
    long openTeam(Group group, Region region, long[] tuning);

    /** The memory for {@link #openPipes}, a multiple of 256. Roomy pipes hold more messages. */
    long pipesBytes(int nPes, boolean roomy);

    /** Makes a team's pipes. They last until the region is detached. */
    Pipes openPipes(Group group, Region region, long offset, boolean roomy);

    /** What a kernel has found wrong, if anything. It is quick, and never blocks. */
    @Nullable
    String fault();

    /** A wait that has gone on since the last call, if any. For one thread, a few times a second. */
    @Nullable
    Stuck stuck();
}
