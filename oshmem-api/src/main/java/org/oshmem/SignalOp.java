package org.oshmem;

/**
 * How {@link Context#putSignal} updates its signal word, the element that tells the receiver that data have arrived.
 */
public enum SignalOp {
    /** Atomically replaces the word with the given value. */
    SET,

    /** Atomically adds the given value to the word, so that it can count the puts of several senders. */
    ADD
}
