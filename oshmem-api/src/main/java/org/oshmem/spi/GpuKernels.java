package org.oshmem.spi;

import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.oshmem.ElementType;
import org.oshmem.ShmemException;
import org.oshmem.SignalOp;
import org.oshmem.device.Dim3;

/**
 * The part of a {@link Gpu} that runs kernels which communicate: users' own, and those that carry messages. It compiles
 * and loads code, and describes the heap and the teams to that code. The runtime allocates each team's GPU memory, as a
 * region that all its members hold. Failures are reported as {@link ShmemException}.
 */
public interface GpuKernels {
    /** A user's code, once it is loaded. */
    interface Module {
        /** Returns the module's kernels, by name. */
        Map<String, Kernel> kernels();
    }

    /** One of a user's kernels. It must be thread-safe. */
    interface Kernel {
        /** Returns whether its first parameter is an {@code oshmem::Shmem}, which {@link #launch} fills in. */
        boolean takesPe();

        /** Returns the size of each parameter, in order, leaving out a first {@code oshmem::Shmem}. */
        int[] parameterBytes();

        /** Returns the most threads that a block of this kernel can have. */
        int maxThreads();

        /**
         * Returns how many blocks each PE can have running at once, even while all the PEs on this GPU do the same.
         *
         * @param threads the threads in each block
         * @param sharedBytes the dynamic shared memory of each block
         */
        int residentBlocks(int threads, int sharedBytes);

        /**
         * Enqueues the kernel.
         *
         * @param sharedBytes the dynamic shared memory of each block
         * @param world the handle of the world team, from {@link GpuKernels#openTeam}
         * @param arguments one value for each entry of {@link #parameterBytes}, in the low bytes of its {@code long}
         */
        void launch(Gpu.Stream stream, Dim3 grid, Dim3 block, int sharedBytes, long world, long[] arguments);
    }

    /**
     * Carries the sends and receives in device memory between a team's members. The runtime uses it from one thread at
     * a time, and makes each launch run after the one before, even on another stream.
     */
    interface Pipes {
        /**
         * Adds a message to the next {@link #launch}.
         *
         * @param sends true for a send, false for a receive
         * @param member the other end's number in the team
         * @param offset where the message starts in {@code memory}, in bytes
         * @param count the message's length in elements
         */
        void add(boolean sends, int member, Memory memory, long offset, ElementType<?> type, long count);

        /**
         * Adds a message of bytes between two regions that all members hold. Both ends must use this method, and pass the
         * same places. A receiver that maps the sender can then read the data where they lie, in any region.
         *
         * @param signature that of the {@linkplain Call#signature call}. Pipes that can compare the two ends' signatures
         *     fail the job if they differ.
         */
        default void add(
                boolean sends,
                int member,
                Region dest,
                long destOffset,
                Region source,
                long sourceOffset,
                long bytes,
                long signature) {
            add(sends, member, sends ? source : dest, sends ? sourceOffset : destOffset, ElementType.BYTE, bytes);
        }

        /**
         * Enqueues the messages that were added, so that they all make progress together. The list is empty afterwards,
         * even if this throws.
         */
        void launch(Gpu.Stream stream);
    }

    /** A wait in a kernel or a stream that has lasted a long time. */
    interface Stuck {
        /** Returns the world number of the PE that it waits for, or {@link Waiter#ANY_PE} if that is not known. */
        int pe();

        /** Returns whether it has lasted so long that this PE's own GPU work is no longer expected to end it. */
        boolean isOverdue();
    }

    /**
     * Compiles CUDA C++ to machine code for this GPU.
     *
     * @param name what the compiler's messages call the source
     * @param headers the text of each file that the source may include, by file name
     * @return an image for {@link #load}
     * @throws ShmemException with the compiler's messages, if the source does not compile
     */
    byte[] compile(String name, String source, Map<String, String> headers);

    /**
     * Loads code, which stays loaded until the transport closes. The runtime calls it only while no PE has a kernel
     * running.
     *
     * @param image a cubin, a fatbin or PTX
     * @param markers the {@link DeviceCode#marker} of each selected component
     * @throws ShmemException if the code cannot be loaded, or uses {@code oshmem.cuh} but lacks one of the markers
     */
    Module load(byte[] image, List<String> markers);

    /**
     * Connects users' kernels to a {@link Transfer}. The runtime loads a self-test, tries each transfer with it, and
     * then names the one to use.
     */
    interface Bridge extends GpuPort {
        /**
         * Compiles and loads the self-test. The runtime calls it only while no PE has a kernel running.
         *
         * @param headers the text of each header, by file name, including those of all transfers
         */
        void load(Map<String, String> headers);

        /**
         * Tries every operation of a transfer from a kernel, on this PE and on the next one. It must return within a
         * bounded time even if the transfer never answers.
         *
         * @param state what {@link Transfer#connect} returned
         * @param region device memory for the test, of at least 4 KiB
         * @return null if the test passed; otherwise what went wrong
         */
        @Nullable
        String test(long state, Region region);

        /**
         * Makes users' kernels use a transfer from now on.
         *
         * @param state what that transfer's {@link Transfer#connect} returned
         */
        void use(long state);

        /**
         * Enqueues a put or a get through the transfer. It is complete before the stream's next work begins.
         *
         * @param local the address of this PE's side, in device memory or {@linkplain #pinned pinned memory}
         * @param remoteStride the bytes from the start of one block to the start of the next on {@code pe}
         * @param localStride the same on this PE
         */
        default void move(
                Gpu.Stream stream,
                boolean isPut,
                Region remote,
                long offset,
                long remoteStride,
                long local,
                long localStride,
                long blockBytes,
                long blocks,
                int pe) {
            throw new ShmemException("only kernels can reach the GPU memory of PE " + pe);
        }

        /** Like {@link Gpu.Stream#putSignal}, but through the transfer, and so atomic with respect to kernels. */
        default void putSignal(
                Gpu.Stream stream,
                Region dest,
                long offset,
                long source,
                long bytes,
                Region signal,
                long signalOffset,
                long value,
                SignalOp op,
                int pe) {
            stream.putSignal(dest, offset, source, bytes, signal, signalOffset, value, op, pe);
        }

        /** Called after {@link Gpu.Stream#awaitSignal}: makes visible what the transfer wrote before the signal. */
        default void afterWait(Gpu.Stream stream) {}
    }

    /** Returns the bridge to a transfer, or null if users' kernels map every PE's memory and so need none. */
    default @Nullable Bridge bridge() {
        return null;
    }

    /**
     * Returns what the runtime needs to carry messages through the host, or null if this GPU has none of it. The runtime
     * asks only if some PEs do not map each other, or the job has more than 32. It must not be the {@link #bridge}, whose
     * mappings a transfer may undo.
     */
    default @Nullable GpuPort port() {
        return null;
    }

    /**
     * Makes a region of the symmetric heap addressable from kernels, until the region is detached. Every PE adds the
     * same regions in the same order.
     */
    void addToHeap(Region region);

    /**
     * Returns the bytes that {@link #openTeam} needs for a team of {@code nPes} members. It must be a multiple of 256.
     */
    long teamBytes(int nPes);

    /**
     * Writes the description of a team that kernels read.
     *
     * @param region the team's GPU memory. The description takes its first {@link #teamBytes} bytes, and the scoll
     *     component's {@link DeviceCode#teamScratchBytes} follow.
     * @param tuning the scoll component's {@link DeviceCode#teamTuning}
     * @return the team's handle, which a kernel receives as an {@code oshmem::Team}
     */
    long openTeam(Group group, Region region, long[] tuning);

    /**
     * Returns the bytes that {@link #openPipes} needs for a team of {@code nPes} members. It must be a multiple of 256.
     *
     * @param roomy whether to make room for more messages in flight. The runtime asks for that only for the world team,
     *     since there may be hundreds of other teams.
     */
    long pipesBytes(int nPes, boolean roomy);

    /**
     * Makes the pipes for a team's messages. They last until the region is detached.
     *
     * @param offset where their {@link #pipesBytes} bytes start in the region
     * @param roomy as it was given to {@code pipesBytes}
     */
    Pipes openPipes(Group group, Region region, long offset, boolean roomy);

    /**
     * Returns the error that a kernel has reported, such as a bad PE number, or null if there is none. The runtime
     * polls it, so it must be quick and never block.
     */
    @Nullable
    String fault();

    /**
     * Returns a wait on the GPU that has gone on since the previous call, or null if there is none. One thread of the
     * runtime calls it a few times a second.
     */
    @Nullable
    Stuck stuck();
}
