package org.oshmem.mca;

import org.oshmem.ShmemException;

/** A parameter, a parameter file or a choice of components that cannot be used. */
public final class McaException extends ShmemException {
    private static final long serialVersionUID = 1;

    public McaException(String message) {
        super(message);
    }

    public McaException(String message, Throwable cause) {
        super(message, cause);
    }
}
