package org.oshmem;

/** A promise about how a {@link Context} will be used. Keeping it may make the context faster; it changes no result. */
public enum ContextOption {
    /** Threads use it one at a time. */
    SERIALIZED,
    /** Only the thread that makes it uses it. */
    PRIVATE,
    /** Its fence and quiet need not cover plain stores. */
    NOSTORE
}
