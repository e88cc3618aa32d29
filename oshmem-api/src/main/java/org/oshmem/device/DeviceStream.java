package org.oshmem.device;

import org.oshmem.Cmp;
import org.oshmem.JobFailedException;
import org.oshmem.SignalOp;
import org.oshmem.Span;
import org.oshmem.Symmetric;
import org.oshmem.SymmetricLongs;

/**
 * A CUDA stream: a queue of work that the GPU does in order while the host goes on. {@link Device#createStream} makes
 * one. This interface has the one-sided operations, and {@link org.oshmem.Team#on} gives the collectives.
 *
 * <p>A method returns once its work is enqueued, so its arrays stay in use until the stream has got that far. Calls
 * that are not on the stream do not wait for it: call {@link #synchronize} before they use its results.
 *
 * <p>PE numbers are those of the world team. Every span and signal word must be in device memory, and the source and
 * destination of a copy within one PE must not overlap; otherwise the call throws {@link IllegalArgumentException}.
 * Only one thread at a time may use a stream.
 */
public interface DeviceStream extends AutoCloseable {
    /** Returns the {@code CUstream} handle, with which other libraries can enqueue work on this stream. */
    long handle();

    /**
     * Enqueues a copy of the first {@code count} elements of {@code source} to the start of {@code dest}, within this
     * PE.
     */
    default <T> void copy(Symmetric<T> dest, Symmetric<T> source, long count) {
        copy((Span<T>) dest, (Span<T>) source, count);
    }

    /**
     * Like {@link #copy(Symmetric, Symmetric, long)}, for any device memory, including that from {@link Device#wrap}.
     */
    <T> void copy(Span<T> dest, Span<T> source, long count);

    /**
     * Enqueues a copy of the first {@code count} elements of {@code source} to the start of {@code dest} on another PE.
     * The put is complete before the stream's next work begins, so it needs no fence or quiet.
     *
     * @param pe the target's world PE number
     */
    <T> void put(Symmetric<T> dest, Span<T> source, long count, int pe);

    /**
     * Enqueues a copy of the first {@code count} elements of {@code source} on another PE to the start of {@code dest}.
     *
     * @param pe the target's world PE number
     */
    <T> void get(Span<T> dest, Symmetric<T> source, long count, int pe);

    /**
     * Enqueues a {@link #put} followed by an update of a signal word on the same PE. Work that follows a
     * {@link #signalWaitUntil} for that update sees the data.
     *
     * @param signals the device array that holds the signal word, which must not be one of the elements being put
     * @param index the signal word's place in {@code signals}
     * @param value what to store in the word or add to it, as {@code op} says
     * @param pe the target's world PE number
     */
    <T> void putSignal(
            Symmetric<T> dest,
            Span<T> source,
            long count,
            SymmetricLongs signals,
            long index,
            long value,
            SignalOp op,
            int pe);

    /** Enqueues an update of a signal word, as {@link #putSignal} does, but with no data. */
    void signal(SymmetricLongs signals, long index, long value, SignalOp op, int pe);

    /**
     * Enqueues a wait: the stream's later work does not start until this PE's own {@code signals[index]} meets a
     * condition. The host does not wait.
     *
     * @param cmp the comparison, with the word on its left. Unlike in {@link org.oshmem.Waits#signalWaitUntil}, it is
     *     signed unless its name says otherwise.
     */
    void signalWaitUntil(SymmetricLongs signals, long index, Cmp cmp, long value);

    /**
     * Records work as a CUDA graph instead of running it. The members of a team must later launch their recorded
     * collectives in the same order as each other, just as with direct calls.
     *
     * @param work enqueues the work on this stream. It is run once, on the calling thread, and must not wait for the
     *     stream. If it throws, the recording is dropped.
     * @return the graph, which has not run yet
     * @throws IllegalStateException if the stream is already being captured
     */
    DeviceGraph capture(Runnable work);

    /**
     * Waits until all the work that has been enqueued so far has finished.
     *
     * @throws JobFailedException if the job fails first. An error in a kernel fails the job.
     * @throws IllegalStateException if the stream is being captured
     */
    void synchronize();

    /**
     * Waits for the stream's work, then releases the stream. Closing again does nothing.
     *
     * @throws IllegalStateException if called inside {@link #capture}
     */
    @Override
    void close();
}
