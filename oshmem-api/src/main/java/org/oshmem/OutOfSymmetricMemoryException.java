package org.oshmem;

/** An allocation does not fit. Every PE gets this exception from the same call, and the job can go on. */
public final class OutOfSymmetricMemoryException extends ShmemException {
    private static final long serialVersionUID = 1;

    /** With the request and what limits it. */
    public OutOfSymmetricMemoryException(String message) {
        super(message);
    }
}
