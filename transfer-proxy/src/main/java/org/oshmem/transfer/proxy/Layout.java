package org.oshmem.transfer.proxy;

import org.oshmem.spi.Segments;

/**
 * The sizes of the rings, and the layout of the proxies' symmetric host memory. That holds, in order: the inboxes for
 * each sender's batches, the buffers for answers, and for each target the number of this PE's batches that it has
 * served; then the {@link Bounces}. Each inbox and each buffer for answers starts with its flag.
 */
record Layout(int nPes, int slots) {
    static final int SLOT_BYTES = 256;
    static final int BULK_SLOT_BYTES = 4 << 10;
    static final int BUFFERS = 32;
    static final int INBOXES = 4;
    static final int FLAG_BYTES = Segments.FLAG_SPACING;

    /** The bounce buffers for this PE's own bulk requests. */
    static final int OWN_BOUNCES = 8;

    /** Those after them, one for each piece that this PE can be serving. */
    static final int SERVING_BOUNCES = 4;

    private static final int MAX_LANES = 8;
    private static final int BOUNCE_ALIGNMENT = 4 << 10;

    int lanes() {
        return Math.min(nPes, MAX_LANES);
    }

    /** The most bytes that one request moves, unless it is a bulk request. */
    int chunkBytes() {
        return Math.min(slots / 4 * SLOT_BYTES, Math.clamp(Integer.highestOneBit((1 << 20) / nPes), 1 << 10, 16 << 10));
    }

    /**
     * A bulk request moves in pieces of this size, so that the copies at its two ends overlap. Each copy keeps its
     * engine for some microseconds more than its bytes take, so smaller pieces lose more than they gain.
     */
    int pieceBytes() {
        return Math.min(slots / 4 * BULK_SLOT_BYTES, 1 << 20);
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

    long bounce(int number) {
        return Math.ceilDiv(served(nPes), BOUNCE_ALIGNMENT) * BOUNCE_ALIGNMENT + (long) number * pieceBytes();
    }

    long hostBytes() {
        return bounce(OWN_BOUNCES + SERVING_BOUNCES);
    }
}
