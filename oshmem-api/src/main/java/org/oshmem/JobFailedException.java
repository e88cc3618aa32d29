package org.oshmem;

import java.util.OptionalInt;
import org.jspecify.annotations.Nullable;

/**
 * Thrown on every PE once the job has failed: for example, because a PE died, threw an exception, ended early, or made
 * a different collective call from the others. The job cannot recover, and all that is left to do is
 * {@link Shmem#close}.
 */
public final class JobFailedException extends ShmemException {
    private static final long serialVersionUID = 1;

    private final int pe;

    private final int status;

    /** Tells a status that is negative from none. */
    private final boolean hasNegativeStatus;

    /**
     * Makes the exception for a failure.
     *
     * @param pe the world number of the PE that caused it, or -1 if none did
     * @param cause what that PE threw, or null if nothing was thrown in this JVM
     */
    public JobFailedException(int pe, String message, @Nullable Throwable cause) {
        super(message, cause);
        this.pe = pe;
        this.status = -1;
        this.hasNegativeStatus = false;
    }

    /**
     * Makes the exception for a {@link Shmem#globalExit}.
     *
     * @param pe the world number of the PE that called it
     * @param status the exit status that it gave
     */
    public JobFailedException(int pe, int status) {
        super("PE " + pe + " called globalExit(" + status + ")");
        this.pe = pe;
        this.status = status;
        this.hasNegativeStatus = status < 0;
    }

    /**
     * Returns the status that a PE gave to {@link Shmem#globalExit}, if that is what ended the job. Otherwise it is
     * empty.
     */
    public OptionalInt exitStatus() {
        return status < 0 && !hasNegativeStatus ? OptionalInt.empty() : OptionalInt.of(status);
    }

    /**
     * Returns the world number of the PE that caused the failure. It is -1 if the job was ended from outside, as when
     * the thread in {@link Shmem#run(int, Shmem.Program)} is interrupted.
     */
    public int pe() {
        return pe;
    }
}
