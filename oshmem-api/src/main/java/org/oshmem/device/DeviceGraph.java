package org.oshmem.device;

/** Work that {@link DeviceStream#capture} has recorded, to be replayed. The job closes any that are left open. */
public interface DeviceGraph extends AutoCloseable {
    /**
     * Enqueues the work once more, on any of this PE's streams. It uses the same arrays, with what they hold by then.
     *
     * @throws IllegalStateException if one of those has been freed, or one of its teams closed
     */
    void launch(DeviceStream stream);

    /** Releases the graph. Launches that are enqueued still run. Closing again does nothing. */
    @Override
    void close();
}
