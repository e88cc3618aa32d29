package org.oshmem;

import java.util.OptionalInt;
import org.jspecify.annotations.Nullable;

/** A PE died, threw, left early or made a different collective call. The job is over for every PE. */
public final class JobFailedException extends ShmemException {
    private static final long serialVersionUID = 1;

    private final int pe;

    private final int status;

    /** For a failure. */
    public JobFailedException(int pe, String message, @Nullable Throwable cause) {
        super(message, cause);
        this.pe = pe;
        this.status = -1;
    }

    /** For a {@link Shmem#globalExit}. */
    public JobFailedException(int pe, int status) {
        super("PE " + pe + " called globalExit(" + status + ")");
        this.pe = pe;
        this.status = status;
    }

    /** On what {@link Shmem#run(int, Shmem.Program)} throws after a {@link Shmem#globalExit}: its status. */
    public OptionalInt exitStatus() {
        return status < 0 ? OptionalInt.empty() : OptionalInt.of(status);
    }

    /** The PE that caused the failure. */
    public int pe() {
        return pe;
    }
}
