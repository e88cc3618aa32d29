package org.oshmem.transfer.proxy;

import org.oshmem.spi.Segments;

/**
 * The sizes of the rings, and the layout of the proxies' symmetric host memory. That holds, in order: the inboxes for
 * each sender's batches, the buffers for answers, and for each target the number of this PE's batches that it has
 * served. Each inbox and each buffer starts with its flag.
 */
record Layout(int nPes, int slots) {
    static final int SLOT_BYTES = 256;
    static final int BUFFERS = 32;
    static final int INBOXES = 4;
    static final int FLAG_BYTES = Segments.FLAG_SPACING;
    private static final int MAX_LANES = 8;

    int lanes() {
        return Math.min(nPes, MAX_LANES);
    }

    /** The most bytes that one request moves. */
    int chunkBytes() {
        return Math.min(slots / 4 * SLOT_BYTES, Math.clamp(Integer.highestOneBit((1 << 20) / nPes), 1 << 10, 16 << 10));
    }

    int batchBytes() {
        return 2 * (chunkBytes() + FLAG_BYTES);
    }

    long inbox(int sender, long batch) {
        return ((long) sender * INBOXES + batch % INBOXES) * (FLAG_BYTES + batchBytes());
    }

    /** The offset of an answer buffer's flag. The buffers of all lanes are numbered consecutively. */
    long answer(int buffer) {
        return inbox(nPes, 0) + (long) buffer * (FLAG_BYTES + chunkBytes());
    }

    long served(int target) {
        return answer(lanes() * BUFFERS) + (long) target * Long.BYTES;
    }

    long hostBytes() {
        return served(nPes);
    }
}
