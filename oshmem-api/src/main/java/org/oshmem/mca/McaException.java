package org.oshmem.mca;

import org.oshmem.ShmemException;

/**
 * Thrown if a parameter's name or value is wrong, a parameter file cannot be read, or the selected components cannot
 * run the job.
 */
public final class McaException extends ShmemException {
    private static final long serialVersionUID = 1;

    /** Makes the exception, with a message that says what is wrong and where it was set. */
    public McaException(String message) {
        super(message);
    }

    /** Makes the exception, with a message that says what is wrong and where it was set, and its cause. */
    public McaException(String message, Throwable cause) {
        super(message, cause);
    }
}
