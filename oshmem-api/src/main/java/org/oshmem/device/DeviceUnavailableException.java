package org.oshmem.device;

import org.oshmem.ShmemException;

/**
 * Thrown on every PE by {@link org.oshmem.Shmem#device()} if any PE has no usable GPU. The message says why. The job
 * has not failed, and can go on without a GPU.
 */
public final class DeviceUnavailableException extends ShmemException {
    private static final long serialVersionUID = 1;

    /** Makes the exception, with a message that gives the reason. */
    public DeviceUnavailableException(String message) {
        super(message);
    }
}
