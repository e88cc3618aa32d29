package org.oshmem.device;

import org.oshmem.Allocator;
import org.oshmem.Shmem;
import org.oshmem.ShmemException;

/** A PE's GPU, from {@link Shmem#device}. Its arrays go to the same calls as host arrays, {@link Shmem#free} too. */
public interface Device extends Allocator {
    /** The product's name. */
    String name();

    /**
     * Makes a stream. Not collective. The job closes any that are left open.
     *
     * @throws ShmemException if the process has as many as the GPU can run independently
     */
    DeviceStream createStream();
}
