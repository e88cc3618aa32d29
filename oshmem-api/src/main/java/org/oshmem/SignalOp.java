package org.oshmem;

/** How a signal word changes. */
public enum SignalOp {
    /** It becomes the value. */
    SET,
    /** The value is added to it. */
    ADD
}
