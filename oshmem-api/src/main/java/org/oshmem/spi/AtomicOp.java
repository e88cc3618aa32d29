package org.oshmem.spi;

/** What an atomic operation does to a word of 4 or 8 bytes: see {@link Spml#fetchAtomic}. */
public enum AtomicOp {
    /** Only reads the word. */
    FETCH,

    /** Replaces the word with the operand. */
    SWAP,

    /** Replaces the word with the operand if it equals the expected value. */
    COMPARE_SWAP,

    /** Adds the operand to the word, wrapping around on overflow. */
    ADD,

    /** Replaces the word with the bitwise and of it and the operand. */
    AND,

    /** Replaces the word with the bitwise or of it and the operand. */
    OR,

    /** Replaces the word with the bitwise exclusive or of it and the operand. */
    XOR
}
