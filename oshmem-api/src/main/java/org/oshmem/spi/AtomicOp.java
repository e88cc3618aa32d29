package org.oshmem.spi;

/** What an atomic does to a word. */
public enum AtomicOp {
    /** Leaves it as it is. */
    FETCH,
    /** Replaces it. */
    SWAP,
    /** Replaces it if it is as expected. */
    COMPARE_SWAP,
    /** Adds to it. */
    ADD,
    /** Bitwise and. */
    AND,
    /** Bitwise or. */
    OR,
    /** Bitwise exclusive or. */
    XOR
}
