package org.oshmem.runtime.waiting;

/** What can end a wait. The stall detector reasons from this, so a wait must not claim more than is true. */
public enum WaitKind {
    /** In a collective call. If it names a member, it cannot end unless that PE's program acts. */
    COLLECTIVE,
    /** For a message or a lock. If it names a PE, it cannot end unless that PE's program acts. */
    PEER,
    /** Like {@link #PEER}, but the call returns after each pause, so the program may do something else meanwhile. */
    POLLED_PEER,
    /** On a word of this PE's host memory, which any PE may write. */
    WORD,
    /** For this PE's own non-blocking collectives. */
    OWN_QUEUE,
    /** For this PE's own GPU work. */
    OWN_STREAM,
    /** A kernel or stream waits for a named PE. No thread is blocked. */
    GPU_PEER,
    /** A kernel or stream has waited on a word for longer than the user said that this PE's own work can take. */
    GPU_WORD,
    /** Anything else, such as a wait for the network. Nothing is concluded from it. */
    OTHER
}
