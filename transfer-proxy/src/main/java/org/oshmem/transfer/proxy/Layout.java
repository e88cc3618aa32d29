package org.oshmem.transfer.proxy;

import org.oshmem.spi.Segments;

/**
 * The sizes of the rings, and where things lie in the proxies' symmetric host memory: each PE's inboxes, then the answers'
 * buffers, each after its flag, and then each PE's count of the batches that it has served.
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

    /** The most that one request moves. */
    int chunkBytes() {
        return Math.min(slots / 4 * SLOT_BYTES, Math.clamp(Integer.highestOneBit((1 << 20) / nPes), 1 << 10, 16 << 10));
    }

    int batchBytes() {
        return 2 * (chunkBytes() + FLAG_BYTES);
    }

    long inbox(int sender, long batch) {
        return ((long) sender * INBOXES + batch % INBOXES) * (FLAG_BYTES + batchBytes());
    }

    /** Buffers are numbered through all lanes. */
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
