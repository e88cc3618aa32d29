package org.oshmem;

import org.jspecify.annotations.Nullable;

/** A failure of the library or of the job. A bad argument is reported with Java's standard exceptions instead. */
public class ShmemException extends RuntimeException {
    private static final long serialVersionUID = 1;

    /** Makes the exception, with a message for the user. */
    public ShmemException(String message) {
        super(message);
    }

    /** Makes the exception, with a message for the user and its cause, which may be null. */
    public ShmemException(String message, @Nullable Throwable cause) {
        super(message, cause);
    }
}
