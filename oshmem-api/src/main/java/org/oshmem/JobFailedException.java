package org.oshmem;

import org.jspecify.annotations.Nullable;

/** A PE died, threw, left early or made a different collective call. The job is over for every PE. */
public final class JobFailedException extends ShmemException {
    private static final long serialVersionUID = 1;

    private final int pe;

    public JobFailedException(int pe, String message, @Nullable Throwable cause) {
        super(message, cause);
        this.pe = pe;
    }

    /** The PE that caused the failure. */
    public int pe() {
        return pe;
    }
}
