package org.oshmem.runtime.waiting;

/** The memory that must change before a thread's wait can end. It refers to nothing of a job. */
final class Watch {
    /** The words that the wait reads, at this PE's addresses; 0 bytes if it has not named any. */
    long address;

    long bytes;

    /** The {@link WaitRecord#id} for which the rest holds. */
    long recordId;

    /** If so, it is on the {@link Activity} word. */
    boolean isOnActivity;

    // The place as all PEs name it; 0 words if there is none that can be watched.
    long regionKey;
    int owner;
    long offset;
    long words;

    /** Whether {@link #digest} was taken before the wait's latest check of its condition. */
    boolean isSet;

    long digest;

    /** It is not set again before this time. */
    long notBeforeNanos;
}
