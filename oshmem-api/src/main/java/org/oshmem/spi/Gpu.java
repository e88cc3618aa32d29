package org.oshmem.spi;

import org.jspecify.annotations.Nullable;
import org.oshmem.Cmp;
import org.oshmem.ShmemException;
import org.oshmem.SignalOp;

/** A PE's GPU, as a transport provides it. Safe for many threads. Failures throw {@link ShmemException}. */
public interface Gpu {
    /** A queue of GPU work. No method waits for the GPU: the runtime polls, so that a failed job ends the wait. */
    interface Stream extends AutoCloseable {
        /** The driver's handle, such as a {@code CUstream}. */
        long handle();

        /** Enqueues a copy between device addresses. */
        void copy(long dest, long source, long bytes);

        /** Enqueues {@code count} copies of the low {@code width} bytes of {@code bits}. */
        void fill(long dest, int width, long bits, long count);

        /** Makes later work on this stream wait for what is now on {@code other}. */
        void follow(Stream other);

        /** Whether everything enqueued has finished. */
        boolean isIdle();

        /** Whether more work can be enqueued without blocking inside the driver. */
        boolean hasRoom();

        /** Enqueues a write to a world PE's memory, from a device address. */
        default void put(Region dest, long offset, long source, long bytes, int pe) {
            throw lacks("stream-ordered puts");
        }

        /** Enqueues a read of a world PE's memory, to a device address. */
        default void get(long dest, Region source, long offset, long bytes, int pe) {
            throw lacks("stream-ordered gets");
        }

        /** Enqueues a {@link #put}, which may be empty, and then an update of a 64-bit word. */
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

        /** Enqueues a wait on a 64-bit word of this PE, which {@link Transport#abort} ends. */
        default void awaitSignal(long address, Cmp cmp, long value) {
            throw lacks("stream-ordered waits");
        }

        /** Whether work is being recorded instead of run, for the runtime or for another library. */
        default boolean isCapturing() {
            return false;
        }

        /** Records what {@code work} enqueues. */
        default Graph capture(Runnable work) {
            throw lacks("graphs");
        }

        /** Releases the stream, whose work has finished or been aborted. */
        @Override
        void close();
    }

    /** Recorded work. */
    interface Graph extends AutoCloseable {
        /** Enqueues it. */
        void launch(Stream stream);

        @Override
        void close();
    }

    /** The product's name. */
    String name();

    /** The stream of the PE's blocking calls. It closes with the transport. */
    Stream defaultStream();

    /** Makes a stream that runs independently of all others. */
    Stream createStream();

    /** The GPU's number in this process. */
    default int ordinal() {
        return 0;
    }

    /** The driver's handle, such as a {@code CUcontext}. */
    default long context() {
        return 0;
    }

    /** A stream of another library, which closing leaves alive. */
    default Stream wrapStream(long handle) {
        throw lacks("streams of other libraries");
    }

    /** Why those bytes are not memory of this GPU; null if they are. */
    default @Nullable String whyNotMemory(long address, long bytes) {
        throw lacks("memory of other libraries");
    }

    /** Copies blocks within this PE, and waits. At least one side is on the GPU. Strides are from start to start. */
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

    /** Null if it runs no kernels. Asked once the first region is attached. */
    default @Nullable GpuKernels kernels() {
        return null;
    }

    private static ShmemException lacks(String feature) {
        return new ShmemException("the GPU's spml does not support " + feature);
    }
}
