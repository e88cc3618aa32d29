package org.oshmem.spi;

import java.util.function.LongConsumer;
import org.jspecify.annotations.Nullable;
import org.oshmem.Cmp;
import org.oshmem.ShmemException;
import org.oshmem.SignalOp;

/**
 * A PE's GPU, which a transport for device memory provides through {@link Transport#gpu}. It must be thread-safe, and
 * report failures as {@link ShmemException}. Most default methods throw one that says that the feature is not
 * supported.
 */
public interface Gpu {
    /**
     * A queue of GPU work. No method may wait for the GPU. Instead the runtime polls {@link #isIdle} and
     * {@link #hasRoom}, so that it can end its wait if the job fails.
     */
    interface Stream extends AutoCloseable {
        /** Returns the driver's handle, such as a {@code CUstream}. */
        long handle();

        /** Enqueues a copy of {@code bytes} bytes from one device address to another. */
        void copy(long dest, long source, long bytes);

        /**
         * Enqueues a copy of equally spaced blocks from one device address to another. By default it makes a
         * {@link #copy} for each block.
         *
         * @param destStride the bytes from the start of one block to the start of the next in {@code dest}
         * @param sourceStride the same in {@code source}
         */
        default void copyStrided(
                long dest, long destStride, long source, long sourceStride, long blockBytes, long blocks) {
            for (long block = 0; block < blocks; block++) {
                copy(dest + block * destStride, source + block * sourceStride, blockBytes);
            }
        }

        /**
         * Enqueues the filling of consecutive elements with one value.
         *
         * @param dest the device address of the first element
         * @param width the size of an element: 1, 2, 4 or 8 bytes
         * @param bits the value, in the low {@code width} bytes
         * @param count the number of elements
         */
        void fill(long dest, int width, long bits, long count);

        /** Makes later work on this stream wait for the work that is now enqueued on {@code other}. */
        void follow(Stream other);

        /** Returns whether all the work that was enqueued has finished. */
        boolean isIdle();

        /** Returns whether more work can be enqueued without blocking inside the driver. */
        boolean hasRoom();

        /**
         * Enqueues a write to a peer's part of a region. It must be complete before the stream's next work begins.
         *
         * @param source a device address of this PE
         * @param pe the target's world PE number
         */
        default void put(Region dest, long offset, long source, long bytes, int pe) {
            throw lacks("stream-ordered puts");
        }

        /**
         * Enqueues a read from a peer's part of a region.
         *
         * @param dest a device address of this PE
         * @param pe the target's world PE number
         */
        default void get(long dest, Region source, long offset, long bytes, int pe) {
            throw lacks("stream-ordered gets");
        }

        /**
         * Enqueues a {@link #put}, followed by an update of the 64-bit word at {@code signalOffset} in {@code signal}
         * on the same PE.
         *
         * @param bytes the size of the put. If it is 0, only the word is updated, and the put's other arguments mean
         *     nothing.
         */
        default void putSignal(
                Region dest,
                long offset,
                long source,
                long bytes,
                Region signal,
                long signalOffset,
                long value,
                SignalOp op,
                int pe) {
            throw lacks("stream-ordered signals");
        }

        /**
         * Enqueues a wait until a 64-bit word of this PE meets a condition. {@link Transport#abort} must end the wait.
         *
         * @param address the word's device address
         */
        default void awaitSignal(long address, Cmp cmp, long value) {
            throw lacks("stream-ordered waits");
        }

        /**
         * Enqueues the writing of a 64-bit word in {@linkplain GpuPort#pinned pinned memory}. Once the host sees it, the
         * stream's earlier work is complete.
         */
        default void writeWord(long address, long value) {
            throw lacks("stream-ordered words");
        }

        /**
         * Enqueues a wait until a 64-bit word in {@linkplain GpuPort#pinned pinned memory} is positive, and then the
         * clearing of that word. Only the host ends the wait, so it must also do that if the job fails.
         */
        default void takeWord(long address) {
            throw lacks("stream-ordered words");
        }

        /**
         * Lets another library enqueue kernels on this stream, which may wait for peers. It runs {@code work} with the
         * GPU's context current, and passes it the {@link #handle}.
         */
        default void enqueueForeign(LongConsumer work) {
            work.accept(handle());
        }

        /**
         * Returns whether the stream is recording its work as a graph instead of running it, whether for this library
         * or for another.
         */
        default boolean isCapturing() {
            return false;
        }

        /** Runs {@code work}, and returns what it enqueued on this stream as a graph, without running that. */
        default Graph capture(Runnable work) {
            throw lacks("graphs");
        }

        /** Releases the stream. Its work has finished, or the job has failed. */
        @Override
        void close();
    }

    /** Work that {@link Stream#capture} has recorded. */
    interface Graph extends AutoCloseable {
        /** Enqueues the work on a stream of the same GPU. */
        void launch(Stream stream);

        /** Releases the graph. Launches that are already enqueued must still run. */
        @Override
        void close();
    }

    /** Returns the GPU's product name. */
    String name();

    /**
     * Returns the stream that the runtime uses for calls that the program makes without one. The transport closes it.
     */
    Stream defaultStream();

    /**
     * Makes a stream whose work never waits behind another stream's. That matters because work on one stream may wait
     * for a peer's work on another.
     */
    Stream createStream();

    /** Returns the GPU's number among those that this process can see. */
    default int ordinal() {
        return 0;
    }

    /** Returns the driver's handle for the context, such as a {@code CUcontext}. */
    default long context() {
        return 0;
    }

    /**
     * Returns how much GPU memory a team takes for its collectives on spans that are not symmetric. Their data pass
     * through it in pieces of at most half that size. It must be the same on all PEs.
     */
    default long stagingBytes() {
        return 32 << 20;
    }

    /**
     * Returns a stream that enqueues its work on another library's. Closing the result must not destroy that stream.
     *
     * @param handle the driver's handle, such as a {@code CUstream}
     */
    default Stream wrapStream(long handle) {
        throw lacks("streams of other libraries");
    }

    /**
     * Checks that a range of addresses lies in one allocation on this GPU.
     *
     * @return null if it does; otherwise the reason, for the user
     */
    default @Nullable String whyNotMemory(long address, long bytes) {
        throw lacks("memory of other libraries");
    }

    /**
     * Copies equally spaced blocks within this PE, and waits until the copy is complete. At least one side is on the
     * GPU.
     *
     * @param destStride the bytes from the start of one block to the start of the next in {@code dest}
     * @param sourceStride the same in {@code source}
     */
    default void copyStrided(
            Memory dest,
            long destOffset,
            long destStride,
            Memory source,
            long sourceOffset,
            long sourceStride,
            long blockBytes,
            long blocks) {
        throw lacks("memory of other libraries");
    }

    /**
     * Returns the support for users' kernels and for messages, or null if this GPU has none. The runtime does not call
     * it before the first device region has been attached.
     */
    default @Nullable GpuKernels kernels() {
        return null;
    }

    private static ShmemException lacks(String feature) {
        return new ShmemException("the GPU's spml does not support " + feature);
    }
}
