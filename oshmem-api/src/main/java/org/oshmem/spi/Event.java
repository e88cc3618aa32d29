package org.oshmem.spi;

import org.jspecify.annotations.Nullable;
import org.oshmem.MemorySpace;

/**
 * One finished call, as a {@link Monitor} sees it. Implemented by the runtime, which reuses the object, so it is valid
 * only during {@link Monitor#observe}.
 *
 * <p>A collective is reported each time that an {@link Algorithm} runs. So a call on spans that the runtime passes on
 * in pieces gives an event for each piece, and one whose members first exchange their counts gives events for that too.
 */
public interface Event {
    /** What {@link #peer} returns for a call that has no single peer, such as a collective. */
    int NO_PEER = -1;

    /**
     * Returns the kind of call: the name of a {@link Collective}, or {@code put}, {@code get}, {@code atomic},
     * {@code send}, {@code recv}, {@code quiet}, {@code wait} or {@code lock}. Later releases may add names. The
     * strided, signalling, non-blocking and single-element forms all count as {@code put} or {@code get}. Calls inside
     * GPU kernels are not reported.
     */
    String name();

    /** Returns when the call began, by {@link System#nanoTime}. The PEs of one host share that clock. */
    long startNanos();

    /** Returns when the call returned. For work on a GPU stream, that is when it was enqueued, not when it ran. */
    long endNanos();

    /** Returns the world number of the PE that was written, read, sent to or received from; or {@link #NO_PEER}. */
    int peer();

    /** Returns the bytes that were moved. For a collective, it is the {@link Call#bytes}. */
    long bytes();

    /** Returns the memory space of the data. */
    MemorySpace space();

    /**
     * Returns the kind of collective, or null if the call was not one. In that case {@link #algorithm}, {@link #team},
     * {@link #teamId}, {@link #number} and {@link #bytesFor} must not be used.
     */
    @Nullable
    Collective collective();

    /**
     * Returns the component and algorithm that ran the collective, such as {@code sm/mailbox}. Parameters may follow,
     * each after a space. If the call was passed on through {@link AlgorithmContext#next}, it is the last that got it.
     */
    String algorithm();

    /** Returns the collective's team. */
    Group team();

    /**
     * Returns a number that identifies the team. It is the same on all members, and none of them has another team with
     * that number.
     */
    long teamId();

    /**
     * Returns the call's sequence number within the team, which is the same on all members. It rises from call to call,
     * but not always by one.
     */
    long number();

    /** For a broadcast, a gather, a scatter or a reduce-to, returns the root's number in the {@link #team}; otherwise {@link #NO_PEER}. */
    default int root() {
        return NO_PEER;
    }

    /**
     * Returns how many bytes of this PE's source go into the result on one member. This follows from the collective's
     * definition, not from the messages that the algorithm really sent. It is 0 for an alltoallv on a stream, whose
     * counts only the GPU knows.
     *
     * @param member a number in the {@link #team}
     */
    long bytesFor(int member);
}
