package org.oshmem.spi;

import org.oshmem.ShmemException;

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

        /** Releases the stream, whose work has finished or been aborted. */
        @Override
        void close();
    }

    /** The product's name. */
    String name();

    /** The stream of the PE's blocking calls. It closes with the transport. */
    Stream defaultStream();

    /** Makes a stream that runs independently of all others. */
    Stream createStream();
}
