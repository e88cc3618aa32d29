package org.oshmem.scoll.device;

/** The sizes in {@code oshmem_mailbox.cuh}. */
final class Mailboxes {
    static final long START = 128;
    static final long CELL_DATA_BYTES = 16;
    static final long CELL_BYTES = 32;

    private Mailboxes() {}

    /** The cells that a message takes. An empty one still takes one cell, which carries its flag. */
    static long cellsFor(long bytes) {
        return Math.max(1, Math.ceilDiv(bytes, CELL_DATA_BYTES));
    }

    static long bytes(int nPes, long cells) {
        return START + 2L * nPes * cells * CELL_BYTES;
    }
}
