package org.oshmem.runtime.relay;

import java.util.List;
import org.oshmem.ElementType;

/** What a stream asks the relay to do. PE numbers are the world's, and addresses are of this PE's GPU memory. */
public sealed interface Task {
    /**
     * A send or a receive.
     *
     * @param isHeaderOnly whether the data travel some other way, so that the relay only compares the two ends
     * @param signature that of the collective call which the message is a part of, or 0
     */
    record Message(
            boolean sends,
            int pe,
            long address,
            ElementType<?> type,
            long count,
            boolean isHeaderOnly,
            long signature) {
        public Message(boolean sends, int pe, long address, ElementType<?> type, long count, long signature) {
            this(sends, pe, address, type, count, false, signature);
        }
    }

    /** Messages that make progress together. */
    record Messages(List<Message> all) implements Task {}

    /**
     * A member of an all-to-all.
     *
     * @param mappedSource where this PE maps that member's source, or 0
     */
    record Member(int pe, long mappedSource) {}

    /** An array on the GPU, with its length in elements. */
    record Array(long address, long length) {}

    /** An all-to-all whose counts are known only when the stream gets to it. */
    record Alltoallv(
            List<Member> members,
            ElementType<?> type,
            Array dest,
            long recvCounts,
            Array source,
            long sendCounts,
            long signature)
            implements Task {}
}
