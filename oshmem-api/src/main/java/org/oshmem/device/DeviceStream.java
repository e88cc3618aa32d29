package org.oshmem.device;

import org.oshmem.JobFailedException;
import org.oshmem.Symmetric;

/**
 * A queue of work that the GPU does in order, while the host goes on. Calls outside the stream do not wait for it:
 * {@link #synchronize} before they use its results. For one thread at a time.
 */
public interface DeviceStream extends AutoCloseable {
    /** Enqueues a copy between two of this PE's device arrays. The ranges must not overlap. */
    <T> void copy(Symmetric<T> dest, Symmetric<T> source, long count);

    /**
     * Waits for everything enqueued so far.
     *
     * @throws JobFailedException if the job fails first
     */
    void synchronize();

    /** Waits for the stream's work and releases it. Closing again does nothing. */
    @Override
    void close();
}
