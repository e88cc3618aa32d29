package org.oshmem.spi;

/** What an atomic does to a word. */
public enum AtomicOp {
    FETCH,
    SWAP,
    COMPARE_SWAP,
    ADD,
    AND,
    OR,
    XOR
}
