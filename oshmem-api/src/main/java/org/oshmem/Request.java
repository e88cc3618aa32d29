package org.oshmem;

/** A collective that goes on while the program does. Its arrays are in use until it has finished. */
public interface Request {
    /** Whether it has finished. Throws what the blocking call would have. */
    boolean test();

    /** Waits until it has finished. Throws what the blocking call would have. */
    void await();
}
