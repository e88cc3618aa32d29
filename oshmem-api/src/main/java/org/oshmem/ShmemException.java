package org.oshmem;

import org.jspecify.annotations.Nullable;

/** A failure of the library or of the job, as opposed to a bad argument. */
public class ShmemException extends RuntimeException {
    private static final long serialVersionUID = 1;

    public ShmemException(String message) {
        super(message);
    }

    public ShmemException(String message, @Nullable Throwable cause) {
        super(message, cause);
    }
}
