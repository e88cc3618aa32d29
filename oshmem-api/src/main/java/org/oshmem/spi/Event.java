package org.oshmem.spi;

import org.jspecify.annotations.Nullable;
import org.oshmem.MemorySpace;

/** A call that a {@link Monitor} hears of. Made and reused by the runtime: valid only during {@link Monitor#observe}. */
public interface Event {
    /** The {@link #peer} of a call that has none. */
    int NO_PEER = -1;

    /**
     * What was done: a {@link Collective}'s name, or {@code put}, {@code get}, {@code atomic}, {@code send}, {@code
     * recv}, {@code quiet}, {@code wait} or {@code lock}. More will be added. Strided, signalling, non-blocking and
     * single-element forms count as {@code put} and {@code get}. Calls inside kernels are not seen.
     */
    String name();

    /** When it began, by {@link System#nanoTime}. The PEs of one host share that clock. */
    long startNanos();

    /** When it returned. For work on a stream, that is when it had been enqueued. */
    long endNanos();

    /** The world PE that was written, read, sent to or received from. */
    int peer();

    /** The data moved; for a collective, its {@link Call#bytes}. */
    long bytes();

    /** Where the data lie. */
    MemorySpace space();

    /** Null unless the call is a collective. Only then do the remaining methods work. */
    @Nullable
    Collective collective();

    /** Such as {@code sm/mailbox}. */
    String algorithm();

    /** The collective's team. */
    Group team();

    /** A number that is equal on all members, and that none of them has for another team. */
    long teamId();

    /** The call's place among the team's calls, equal on all members. It rises, not always by one. */
    long number();

    /** How much of this PE's source the result on {@code member} depends on, whatever way the algorithm sends it. */
    long bytesFor(int member);
}
