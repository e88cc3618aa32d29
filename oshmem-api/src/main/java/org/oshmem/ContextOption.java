package org.oshmem;

/**
 * A promise that the program makes about how it will use a {@link Context}. The specification lets a library use such
 * promises to make the context faster. They never change a result, and this release makes no use of them.
 */
public enum ContextOption {
    /** No two threads use the context at the same time. */
    SERIALIZED,

    /** Only the thread that creates the context uses it. */
    PRIVATE,

    /** The context's {@code fence} and {@code quiet} need not order or complete the program's plain stores. */
    NOSTORE
}
