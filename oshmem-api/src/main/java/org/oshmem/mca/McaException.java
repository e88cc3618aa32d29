package org.oshmem.mca;

import org.oshmem.ShmemException;

/** A parameter, a parameter file or a choice of components that cannot be used. */
public final class McaException extends ShmemException {
    private static final long serialVersionUID = 1;

    /** With what is wrong and where it was set. */
    public McaException(String message) {
        super(message);
    }

    /** With what is wrong and where it was set, and its cause. */
    public McaException(String message, Throwable cause) {
        super(message, cause);
    }
}
