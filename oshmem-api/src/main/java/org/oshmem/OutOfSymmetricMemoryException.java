package org.oshmem;

/**
 * Thrown when some PE lacks the memory for a symmetric allocation. Every PE gets this exception from the same call, so
 * the program may catch it and go on.
 */
public final class OutOfSymmetricMemoryException extends ShmemException {
    private static final long serialVersionUID = 1;

    /** Makes the exception, with a message that says what was asked for and what limits it. */
    public OutOfSymmetricMemoryException(String message) {
        super(message);
    }
}
