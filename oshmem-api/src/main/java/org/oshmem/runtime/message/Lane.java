package org.oshmem.runtime.message;

import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/** One direction of a pipe. Its messages take tickets, so that they go in order, whichever threads they come from. */
final class Lane {
    final Pipe pipe;
    final int peer;
    final boolean sends;
    final AtomicLong nextTicket = new AtomicLong();

    /** The ticket of the message that may use the pipe. */
    final AtomicLong serving = new AtomicLong();

    private final long maxPostedBytes;

    // The ends of its list of messages in a MessageQueue, whose lock guards them.
    @Nullable
    Message firstQueued;

    @Nullable
    Message lastQueued;

    Lane(Pipe pipe, int peer, boolean sends, long maxPostedBytes) {
        this.pipe = pipe;
        this.peer = peer;
        this.sends = sends;
        this.maxPostedBytes = maxPostedBytes;
    }

    /**
     * A send with more bytes to go than this uses the {@link Outbox}. A peer that is not mapped pays a round trip for each
     * buffer, so it gets more through the pipe.
     */
    long maxPipedBytes() {
        return pipe.postsToFullRing() ? maxPostedBytes : pipe.sendCapacity();
    }

    /** Whether no message is using it. The read of {@link #serving} pairs with the release in the last that did. */
    boolean isFree() {
        return serving.get() == nextTicket.get();
    }
}
