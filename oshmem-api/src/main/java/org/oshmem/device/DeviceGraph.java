package org.oshmem.device;

/**
 * A CUDA graph: work that {@link DeviceStream#capture} has recorded, and that can be launched many times at less cost
 * than enqueueing it again. {@link org.oshmem.Shmem#close} closes any graphs that are still open.
 */
public interface DeviceGraph extends AutoCloseable {
    /**
     * Enqueues the recorded work. It uses the same arrays as when it was recorded, with whatever they hold when it
     * runs. If it contains collectives, all members must launch them in the same order.
     *
     * @param stream any of this PE's streams, not only the one that recorded the graph
     * @throws IllegalStateException if one of the graph's arrays has been freed, one of its teams or the graph itself
     *     has been closed, or the stream is being captured
     */
    void launch(DeviceStream stream);

    /** Releases the graph. Launches that are already enqueued still run. Closing again does nothing. */
    @Override
    void close();
}
