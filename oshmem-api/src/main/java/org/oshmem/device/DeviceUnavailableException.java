package org.oshmem.device;

import org.oshmem.ShmemException;

/** Some PE has no usable GPU. The message says why, and the job can go on without one. */
public final class DeviceUnavailableException extends ShmemException {
    private static final long serialVersionUID = 1;

    /** With the reason. */
    public DeviceUnavailableException(String message) {
        super(message);
    }
}
