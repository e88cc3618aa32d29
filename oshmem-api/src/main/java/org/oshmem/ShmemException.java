package org.oshmem;

import org.jspecify.annotations.Nullable;

/** A failure of the library or of the job, as opposed to a bad argument. */
public class ShmemException extends RuntimeException {
    private static final long serialVersionUID = 1;

    /** With a message for the user. */
    public ShmemException(String message) {
        super(message);
    }

    /** With a message for the user, and its cause. */
    public ShmemException(String message, @Nullable Throwable cause) {
        super(message, cause);
    }
}
