package org.oshmem.device;

import org.oshmem.Cmp;
import org.oshmem.JobFailedException;
import org.oshmem.SignalOp;
import org.oshmem.Span;
import org.oshmem.Symmetric;
import org.oshmem.SymmetricLongs;

/**
 * A queue of work that the GPU does in order, while the host goes on. Calls outside the stream do not wait for it:
 * {@link #synchronize} before they use its results. All spans are in device memory, and PEs are numbered as in the
 * world team. For one thread at a time.
 */
public interface DeviceStream extends AutoCloseable {
    /** The {@code CUstream}, on which other libraries may enqueue work. */
    long handle();

    /** Enqueues a copy between two of this PE's device arrays. The ranges must not overlap. */
    default <T> void copy(Symmetric<T> dest, Symmetric<T> source, long count) {
        copy((Span<T>) dest, (Span<T>) source, count);
    }

    /** {@link #copy(Symmetric, Symmetric, long)} for any device memory. */
    <T> void copy(Span<T> dest, Span<T> source, long count);

    /** Enqueues a put. It is complete before the stream's next work begins. */
    <T> void put(Symmetric<T> dest, Span<T> source, long count, int pe);

    /** Enqueues a get. */
    <T> void get(Span<T> dest, Symmetric<T> source, long count, int pe);

    /** Enqueues a put, and then an update of a word on the same PE. */
    <T> void putSignal(
            Symmetric<T> dest,
            Span<T> source,
            long count,
            SymmetricLongs signals,
            long index,
            long value,
            SignalOp op,
            int pe);

    /** Enqueues the update of {@link #putSignal} alone. */
    void signal(SymmetricLongs signals, long index, long value, SignalOp op, int pe);

    /** Holds the stream's later work back until this PE's own word meets the condition. */
    void signalWaitUntil(SymmetricLongs signals, long index, Cmp cmp, long value);

    /**
     * Records what {@code work} enqueues here as a CUDA graph, and does not run it. If {@code work} throws, the
     * recording is dropped. Members of a team must replay their collectives in the same order, as they call them.
     */
    DeviceGraph capture(Runnable work);

    /**
     * Waits for everything enqueued so far.
     *
     * @throws JobFailedException if the job fails first; an error in a kernel fails it
     */
    void synchronize();

    /** Waits for the stream's work and releases it. Closing again does nothing. */
    @Override
    void close();
}
